#include "sampler/mpi/transfer.h"

#include "sampler/mpi/groups.h"
#include "sampler/mpi/library.h"

/* The arguments that describe one of a call's two buffers. */
struct side {
    enum role buffer, count, counts, type, types;
};

static const struct side sending = {ROLE_SEND_BUFFER, ROLE_COUNT, ROLE_COUNTS, ROLE_TYPE,
                                    ROLE_TYPES};
static const struct side receiving = {ROLE_RECEIVE_BUFFER, ROLE_RECEIVE_COUNT, ROLE_RECEIVE_COUNTS,
                                      ROLE_RECEIVE_TYPE, ROLE_RECEIVE_TYPES};

/* The type of nothing may be invalid, and asking about that would abort the program. */
static uint64_t bytes_of(int64_t count, word type)
{
    int64_t size = 0;
    if (count <= 0 || mpi.type_size(type, &size) != MPI_SUCCEEDED || size < 0)
        return 0;
    return (uint64_t)count * (uint64_t)size;
}

/* A buffer with one count and one type. */
static inline uint64_t whole(const struct mpi_call *call, const struct side *side)
{
    int64_t partitions = call_has(call, ROLE_PARTITIONS) ? call_int(call, ROLE_PARTITIONS) : 1;
    return bytes_of(partitions * call_count(call, side->count), *call_argument(call, side->type));
}

static int64_t count_at(const struct mpi_call *call, const struct side *side, int index)
{
    const void *counts = call_pointer(call, side->counts);
    return call->function->has_large_counts ? ((const int64_t *)counts)[index]
                                            : ((const int *)counts)[index];
}

/* The part of a buffer that belongs to `count` processes, from `first`. */
static uint64_t blocks(const struct mpi_call *call, const struct side *side, int first, int count)
{
    if (!call_has(call, side->counts))
        return count > 0 ? (uint64_t)count * whole(call, side) : 0;
    uint64_t total = 0;
    if (call_has(call, side->types)) {
        for (int index = first; index < first + count; index++)
            total += bytes_of(count_at(call, side, index),
                              handle_at(call_pointer(call, side->types), index));
        return total;
    }
    for (int index = first; index < first + count; index++)
        total += (uint64_t)count_at(call, side, index);
    return bytes_of((int64_t)total, *call_argument(call, side->type));
}

static bool is_in_place(const struct mpi_call *call, const struct side *side)
{
    return *call_argument(call, side->buffer) == mpi.abi.in_place;
}

static uint32_t destination_in_world(const struct mpi_call *call)
{
    bool is_window = call_has(call, ROLE_WINDOW);
    word handle = handle_value(*call_argument(call, is_window ? ROLE_WINDOW : ROLE_COMMUNICATOR));
    int rank = call_int(call, ROLE_DESTINATION);
    return handle == mpi.world ? (uint32_t)rank : groups_world_rank(handle, is_window, rank);
}

static void to_destination(const struct mpi_call *call, struct transfer *transfer)
{
    if (call_has(call, ROLE_DESTINATION)) {
        if (call_int(call, ROLE_DESTINATION) < 0)
            return;
        transfer->peer = destination_in_world(call);
        transfer->is_to_peer = transfer->peer != NO_ID;
    }
    transfer->sent = whole(call, &sending);
}

static void from_window(const struct mpi_call *call, struct transfer *transfer)
{
    to_destination(call, transfer);
    transfer->received = transfer->sent;
    transfer->is_from_peer = transfer->is_to_peer;
    if (call->function->rule == RULE_GET ||
        (call_has(call, ROLE_OPERATION) &&
         handle_value(*call_argument(call, ROLE_OPERATION)) == mpi.no_operation)) {
        transfer->sent = 0;
        transfer->is_to_peer = false;
    }
}

static void whole_from_source(const struct mpi_call *call, struct transfer *transfer)
{
    if (call_int(call, ROLE_SOURCE) != mpi.abi.null_process)
        transfer->received = whole(call, call_has(call, ROLE_RECEIVE_TYPE) ? &receiving : &sending);
}

/* Without a status, the buffer stands for the message until the reader has the senders' counts. */
static void posted_exchange(const struct mpi_call *call, struct transfer *transfer)
{
    to_destination(call, transfer);
    transfer->awaits_status = mpi.fills_exchange_statuses;
    if (!transfer->awaits_status)
        whole_from_source(call, transfer);
}

/* In a gather or scatter the root holds a block for everybody, and each member holds its own. */
static void rooted_blocks(const struct mpi_call *call, const struct communicator *group,
                          const struct side *root_side, uint64_t *root_bytes,
                          const struct side *member_side, uint64_t *member_bytes)
{
    int root = call_int(call, ROLE_ROOT);
    bool is_root = root == (group->is_inter ? mpi.abi.own_root : group->rank);
    if (is_root)
        *root_bytes = blocks(call, root_side, 0, group->peer_count);
    if (root >= 0) {
        *member_bytes = is_root && is_in_place(call, member_side)
                            ? blocks(call, root_side, group->rank, 1)
                            : whole(call, member_side);
    }
}

static struct transfer rooted(const struct mpi_call *call, const struct communicator *group)
{
    struct transfer transfer = {0};
    int root = call_int(call, ROLE_ROOT);
    bool is_root = root == (group->is_inter ? mpi.abi.own_root : group->rank);
    if (!is_root && root < 0)
        return transfer;
    switch (call->function->rule) {
    case RULE_BROADCAST:
        *(is_root ? &transfer.sent : &transfer.received) = whole(call, &sending);
        break;
    case RULE_REDUCE:
        transfer.sent = root >= 0 ? whole(call, &sending) : 0;
        transfer.received = is_root ? whole(call, &sending) : 0;
        break;
    case RULE_GATHER:
        rooted_blocks(call, group, &receiving, &transfer.received, &sending, &transfer.sent);
        break;
    default:
        rooted_blocks(call, group, &sending, &transfer.sent, &receiving, &transfer.received);
        break;
    }
    return transfer;
}

static uint64_t neighbors_blocks(const struct mpi_call *call, const struct side *side,
                                 const int *ranks, int count, int most)
{
    uint64_t total = 0;
    for (int index = 0; index < count && most > 0; index++) {
        if (ranks[index] != mpi.abi.null_process) {
            total += blocks(call, side, index, 1);
            most--;
        }
    }
    return total;
}

/* In a gather, all destinations get the same block. */
static struct transfer with_neighbors(const struct mpi_call *call)
{
    struct neighbors near = groups_neighbors(*call_argument(call, ROLE_COMMUNICATOR));
    int sent_blocks = call->function->rule == RULE_NEIGHBOR_GATHER ? 1 : near.destination_count;
    return (struct transfer){.sent = neighbors_blocks(call, &sending, near.destinations,
                                                      near.destination_count, sent_blocks),
                             .received = neighbors_blocks(call, &receiving, near.sources,
                                                          near.source_count, near.source_count)};
}

__attribute__((noinline)) static struct transfer collective(struct mpi_call copy)
{
    const struct mpi_call *call = &copy;
    struct communicator group = groups_communicator(*call_argument(call, ROLE_COMMUNICATOR));
    struct transfer transfer = {0};
    switch (call->function->rule) {
    case RULE_REDUCE_SCATTER:
        transfer.sent = blocks(call, &receiving, 0, group.size);
        transfer.received = blocks(call, &receiving, group.rank, 1);
        return transfer;
    case RULE_ALL_GATHER:
        transfer.sent = is_in_place(call, &sending) ? blocks(call, &receiving, group.rank, 1)
                                                    : whole(call, &sending);
        transfer.received = blocks(call, &receiving, 0, group.peer_count);
        return transfer;
    case RULE_ALL_TO_ALL:
        transfer.received = blocks(call, &receiving, 0, group.peer_count);
        transfer.sent = is_in_place(call, &sending) ? transfer.received
                                                    : blocks(call, &sending, 0, group.peer_count);
        return transfer;
    case RULE_NEIGHBOR_GATHER:
    case RULE_NEIGHBOR_TO_ALL:
        return with_neighbors(call);
    default:
        return rooted(call, &group);
    }
}

void find_transfer(const struct mpi_call *call, struct transfer *transfer)
{
    enum rule rule = call->function->rule;
    transfer->awaits_status = rule == RULE_RECEIVE || rule == RULE_EXCHANGE;
    if (rule == RULE_SEND || rule == RULE_EXCHANGE)
        to_destination(call, transfer);
    else if (rule == RULE_ALL_REDUCE || rule == RULE_SCAN)
        transfer->sent = transfer->received = whole(call, &sending);
    else if (rule == RULE_POSTED_EXCHANGE)
        posted_exchange(call, transfer);
    else if (rule == RULE_RECEIVE_WHOLE)
        whole_from_source(call, transfer);
    else if (rule == RULE_GET || rule == RULE_SWAP)
        from_window(call, transfer);
    else if (rule != RULE_RECEIVE)
        *transfer = collective(*call);
}
