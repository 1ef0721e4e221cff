#include "sampler/mpi/channels.h"

#include "sampler/mpi/operation_log.h"

enum {
    CHANNEL_LIMIT = 1 << 17
};

struct channels channels = {.table = {.entry_size = sizeof(struct channel)}, .era = 1};

static uint64_t name_channel(const struct communicator *group, enum channel_kind kind, int peer)
{
    if (kind >= CHANNEL_COLLECTIVES)
        return scramble(group->identity - id_pair((uint32_t)peer, kind));
    uint32_t own = (uint32_t)group->rank * 2 + group->is_second_side;
    uint32_t other = (uint32_t)peer * 2 + (group->is_inter && !group->is_second_side);
    return scramble(group->identity +
                    (kind == CHANNEL_SENDS ? id_pair(own, other) : id_pair(other, own)));
}

struct channel *channel_renew(word key, word communicator, enum channel_kind kind, int peer)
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
        *channel = (struct channel){.name = name_channel(group, kind, peer),
                                    .last_entered = operation_log_start(),
                                    .group = *group};
    }
    channel->era = channels.era;
    return channel;
}
