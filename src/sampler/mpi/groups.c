#include "sampler/mpi/groups.h"

#include <stdlib.h>

#include "sampler/mpi/handle_table.h"
#include "sampler/mpi/identities.h"
#include "sampler/mpi/library.h"
#include "sampler/mpi/memberships.h"

struct group {
    struct communicator communicator; /* Not asked yet while its size is 0. */
    uint32_t membership;
    /* Each peer's world rank plus 2, 1 if it has none, and 0 until the first message to it: with
     * many ranks, translating them all would take long. */
    uint32_t *world_ranks;
    struct neighbors neighbors; /* Not asked yet while `sources` is NULL. */
};

static struct handle_table groups = {.entry_size = sizeof(struct group)};

static struct communicator ask_communicator(word handle)
{
    struct communicator communicator = {0};
    int is_inter = 0;
    mpi.comm_rank(handle, &communicator.rank);
    mpi.comm_size(handle, &communicator.size);
    mpi.comm_test_inter(handle, &is_inter);
    communicator.is_inter = is_inter;
    communicator.peer_count = communicator.size;
    if (is_inter)
        mpi.comm_remote_size(handle, &communicator.peer_count);
    return communicator;
}

/* `model` has the same members, and is ready to be asked about them. */
static struct communicator introduce(word handle, word model, uint64_t parent)
{
    struct group *group = handle_table_add(&groups, handle);
    if (!group)
        return ask_communicator(model);
    if (group->communicator.size == 0) {
        group->communicator = ask_communicator(model);
        struct identity identity = identity_take(model, group->communicator.is_inter, parent);
        group->communicator.identity = identity.number;
        group->communicator.is_second_side = identity.is_second_side;
        if (handle != mpi.world)
            membership_begin(&group->membership, handle, &group->communicator);
    }
    return group->communicator;
}

const struct communicator *groups_known(word communicator)
{
    const struct group *group = handle_table_find(&groups, handle_value(communicator));
    return group && group->communicator.size > 0 ? &group->communicator : NULL;
}

struct communicator groups_communicator(word communicator)
{
    const struct communicator *known = groups_known(communicator);
    return known ? *known : introduce(handle_value(communicator), communicator, 0);
}

static void clear(struct group *group)
{
    free(group->world_ranks);
    free(group->neighbors.sources);
    membership_end(group->membership);
    *group = (struct group){.membership = group->membership};
}

void groups_note_new(struct mpi_call call)
{
    word handle = handle_at(call_pointer(&call, ROLE_NEW_COMMUNICATOR), 0);
    /* The handle's last owner may have been freed unseen, inside another call. */
    groups_forget(handle);
    if (handle == mpi.no_communicator)
        return;
    word parent = call_has(&call, ROLE_COMMUNICATOR) ? *call_argument(&call, ROLE_COMMUNICATOR) : 0;
    /* A file or window cannot be asked, nor a copy by MPI_Comm_idup until that is complete. */
    bool is_like_parent = call_has(&call, ROLE_NEW_REQUEST) || call_is_of_object(&call);
    introduce(handle, is_like_parent ? parent : handle,
              parent ? groups_communicator(parent).identity : 0);
}

static struct neighbors ask_neighbors(word handle)
{
    int topology = 0, in = 0, out = 0, is_weighted, rank = 0;
    mpi.comm_rank(handle, &rank);
    mpi.topo_test(handle, &topology);
    if (topology == mpi.abi.cartesian) {
        mpi.cartdim_get(handle, &in);
        in *= 2;
    } else if (topology == mpi.abi.graph) {
        mpi.graph_neighbors_count(handle, rank, &in);
    } else {
        mpi.dist_graph_neighbors_count(handle, &in, &out, &is_weighted);
    }
    int *ranks = calloc(2 * ((size_t)in + (size_t)out) + 1, sizeof *ranks);
    if (!ranks)
        return (struct neighbors){0};
    if (topology == mpi.abi.cartesian) {
        for (int index = 0; index < in; index += 2)
            mpi.cart_shift(handle, index / 2, 1, &ranks[index], &ranks[index + 1]);
    } else if (topology == mpi.abi.graph) {
        mpi.graph_neighbors(handle, rank, in, ranks);
    } else {
        int *weights = ranks + in + out;
        mpi.dist_graph_neighbors(handle, in, ranks, weights, out, ranks + in, weights + in);
        return (struct neighbors){in, out, ranks, ranks + in};
    }
    return (struct neighbors){in, in, ranks, ranks};
}

struct neighbors groups_neighbors(word communicator)
{
    struct group *group = handle_table_add(&groups, handle_value(communicator));
    if (group && !group->neighbors.sources)
        group->neighbors = ask_neighbors(communicator);
    return group ? group->neighbors : (struct neighbors){0};
}

/* MPI calls a group of processes a group too; this is the handle of the peers'. */
static word open_peers(word handle, bool is_window)
{
    word peers = 0;
    if (is_window)
        mpi.win_get_group(handle, &peers);
    else if (ask_communicator(handle).is_inter)
        mpi.comm_remote_group(handle, &peers);
    else
        mpi.comm_group(handle, &peers);
    return peers;
}

static uint32_t translate(struct group *group, word handle, bool is_window, int rank)
{
    word world = library_world_group();
    if (!world)
        return NO_ID;
    word peers = open_peers(handle, is_window);
    int size = 0, world_rank = -1;
    mpi.group_size(peers, &size);
    if (rank < size)
        mpi.group_translate_ranks(peers, 1, &rank, world, &world_rank);
    mpi.group_free(&peers);
    mpi.group_free(&world);

    uint32_t result = world_rank < 0 ? NO_ID : (uint32_t)world_rank;
    if (group && !group->world_ranks)
        group->world_ranks = calloc((size_t)size, sizeof *group->world_ranks);
    if (group && group->world_ranks && rank < size)
        group->world_ranks[rank] = result + 2;
    return result;
}

uint32_t groups_world_rank(word handle, bool is_window, int rank)
{
    struct group *group = handle_table_add(&groups, handle);
    if (group && group->world_ranks && group->world_ranks[rank])
        return group->world_ranks[rank] - 2;
    return translate(group, handle, is_window, rank);
}

void groups_forget(word handle)
{
    struct group *group = handle_table_find(&groups, handle);
    if (group)
        clear(group);
}
