#include "sampler/mpi/identities.h"

#include "base/scramble.h"
#include "sampler/bounds.h"
#include "sampler/mpi/handle_table.h"
#include "sampler/mpi/library.h"

/* Open MPI searches the whole world for each rank that it translates. */
enum {
    MOST_ASKED = 64
};

static struct handle_table next_ordinals = {.entry_size = sizeof(uint32_t)};

/* Of a group's size, and the world ranks of evenly spaced members. Frees the group. */
static uint64_t hash_members(word group)
{
    int size = 0, asked[MOST_ASKED], world_ranks[MOST_ASKED] = {0};
    mpi.group_size(group, &size);
    int count = (int)least((uint64_t)size, MOST_ASKED);
    for (int index = 0; index < count; index++)
        asked[index] = index == 0 ? 0 : (int)((int64_t)index * (size - 1) / (count - 1));
    word world = library_world_group();
    if (world) {
        mpi.group_translate_ranks(group, count, asked, world, world_ranks);
        mpi.group_free(&world);
    }
    mpi.group_free(&group);
    uint64_t hash = scramble((uint64_t)size);
    for (int index = 0; index < count; index++)
        hash = scramble(hash + (uint32_t)world_ranks[index]);
    return hash;
}

struct identity identity_take(word model, bool is_inter, uint64_t parent)
{
    word group = 0;
    mpi.comm_group(model, &group);
    uint64_t members = hash_members(group);
    bool is_second_side = false;
    if (is_inter) {
        mpi.comm_remote_group(model, &group);
        uint64_t others = hash_members(group);
        is_second_side = others < members;
        members += others;
    }
    uint64_t family = members + scramble(parent);
    uint32_t *next = handle_table_add(&next_ordinals, family);
    return (struct identity){scramble(family + (next ? (*next)++ : 0)), is_second_side};
}
