#include "sampler/mpi/channels.h"

#include <string.h>

#include "sampler/mpi/operation_log.h"
#include "stacks/stable_array.h"

enum {
    CHANNEL_LIMIT = 1 << 17
};

struct channels channels = {.table = {.entry_size = sizeof(struct channel)}, .era = 1};

typedef uint32_t band_counts[TAG_BANDS];

static struct stable_array other_counts;

static uint32_t *other_counts_of(const struct channel *channel)
{
    return stable_array_at(&other_counts, channel->other_counts - 1, sizeof(band_counts));
}

__attribute__((noinline)) uint32_t *channel_other_count(struct channel *channel, uint32_t band)
{
    if (channel->other_counts == 0)
        channel->other_counts = stable_array_add(&other_counts, sizeof(band_counts)) + 1;
    return channel->other_counts ? &other_counts_of(channel)[band] : NULL;
}

static uint64_t name_channel(const struct communicator *group, enum channel_kind kind, int peer)
{
    if (kind >= CHANNEL_COLLECTIVES)
        return scramble(group->identity - id_pair((uint32_t)peer, kind));
    uint32_t own = (uint32_t)group->rank * 2 + group->is_second_side;
    uint32_t other = (uint32_t)peer * 2 + (group->is_inter && !group->is_second_side);
    bool sends = kind == CHANNEL_SENDS || kind == CHANNEL_PARTITIONED_SENDS;
    return scramble(group->identity + (sends ? id_pair(own, other) : id_pair(other, own)));
}

struct channel *channel_renew(word key, word communicator, enum channel_kind kind, int peer,
                              int tag)
{
    /* Only a collective's channel is sure to be found while its communicator lives. */
    if (kind == CHANNEL_COLLECTIVES)
        groups_communicator(communicator);
    const struct communicator *group = groups_known(communicator);
    struct channel *channel = handle_table_find(&channels.table, key);
    if (!channel && channels.table.ids.count == CHANNEL_LIMIT) {
        sampler_note(true, "A rank used so many communicators, partners and tags that its later "
                           "ones were not timed, so waits in MPI may be too low.");
        return NULL;
    }
    if (!group || (!channel && !(channel = handle_table_add(&channels.table, key))))
        return NULL;
    if (channel->group.identity != group->identity) {
        if (channel->other_counts)
            memset(other_counts_of(channel), 0, sizeof(band_counts));
        *channel = (struct channel){.name = name_channel(group, kind, peer),
                                    .other_counts = channel->other_counts,
                                    .first_band = (uint8_t)tag_band(tag),
                                    .last_entered = operation_log_start(),
                                    .group = *group};
    }
    channel->era = channels.era;
    return channel;
}
