#include "sampler/mpi/operations.h"

#include "base/scramble.h"
#include "sampler/mpi/groups.h"
#include "sampler/mpi/handle_table.h"
#include "sampler/mpi/library.h"
#include "sampler/ticks.h"

enum {
    CHANNEL_LIMIT = 1 << 17,
    /* Some programs have a new tag for each step. Tags that are this far apart share a count. */
    TAG_CLASSES = 251,
};

struct channel {
    uint64_t count;
    uint64_t last_entered;
    float period; /* The longest of the recent intervals. */
};

static struct handle_table channels = {.entry_size = sizeof(struct channel)};

static struct channel *find_channel(uint64_t name)
{
    struct channel *channel = handle_table_find(&channels, name);
    if (channel || channels.ids.count < CHANNEL_LIMIT)
        return channel ?: handle_table_add(&channels, name);
    sampler_note(true, "A rank used so many communicators, partners and tags that its later ones "
                       "were not timed, so waits in MPI may be too low.");
    return NULL;
}

static uint64_t key_of(uint64_t number)
{
    return scramble(number) >> (64 - KEY_BITS) | 1;
}

/* The lot depends on no partner or tag, so the messages of a regular exchange are kept together. */
static void draw(struct ticket *ticket, struct channel *channel, uint64_t name, uint64_t identity,
                 const struct timing *timing, bool is_taken)
{
    static const float forgetting = 0.875F;
    ticket->key = key_of(name + channel->count);
    ticket->lot = (uint32_t)scramble(identity + channel->count);
    uint64_t since = channel->last_entered ?: operation_log_start();
    ticket->interval = (float)(int64_t)ticks_between(since, timing->entered);
    ticket->horizon = channel->period * forgetting;
    if (ticket->interval > ticket->horizon)
        ticket->horizon = ticket->interval;
    if (is_taken)
        *channel = (struct channel){channel->count + 1, timing->entered, ticket->horizon};
}

/* The same at both ends. A rank's own channels add the party, as it may send to itself. */
static uint64_t name_link(const struct communicator *group, enum party party, int peer)
{
    uint32_t own = (uint32_t)group->rank * 2 + group->is_second_side;
    uint32_t other = (uint32_t)peer * 2 + (group->is_inter && !group->is_second_side);
    return scramble(group->identity ^
                    (party == PARTY_SENDER ? id_pair(own, other) : id_pair(other, own)));
}

static struct channel *message_channel(uint64_t link, enum party party, int tag)
{
    return find_channel(link + (uint32_t)tag % TAG_CLASSES * 2 + party);
}

static void draw_message(struct ticket *ticket, const struct posted *posted, enum party party,
                         int peer, int tag, const struct timing *timing, bool is_taken)
{
    const struct communicator *group = groups_known(posted->communicator);
    ticket->key = 0;
    if (!group || peer < 0)
        return;
    uint64_t link = name_link(group, party, peer);
    struct channel *channel = message_channel(link, party, tag);
    ticket->party = party;
    ticket->partners = 1;
    if (channel)
        draw(ticket, channel, link + id_pair((uint32_t)tag, 0), group->identity, timing, is_taken);
}

static void draw_from_status(struct posted *posted, const void *status, const struct timing *timing,
                             bool is_taken)
{
    const int *origin = (const int *)status + mpi.abi.status_source;
    draw_message(&posted->received, posted, PARTY_RECEIVER, origin[0], origin[1], timing, is_taken);
}

static void draw_collective(struct posted *posted, const struct timing *timing)
{
    const struct communicator *group = groups_known(posted->communicator);
    struct channel *channel = group ? find_channel(posted->channel) : NULL;
    posted->sent.key = 0;
    if (channel)
        draw(&posted->sent, channel, posted->channel, group->identity, timing, true);
}

static enum party party_in(const struct mpi_call *call, const struct communicator *group)
{
    switch (call->entry->rule) {
    case RULE_BROADCAST:
    case RULE_SCATTER:
        return call_int(call, ROLE_ROOT) == (group->is_inter ? mpi.abi.own_root : group->rank)
                   ? PARTY_ROOT
                   : PARTY_MEMBER;
    case RULE_BARRIER:
    case RULE_ALL_REDUCE:
    case RULE_ALL_GATHER:
    case RULE_ALL_TO_ALL:
        /* With counts for each, a rank need not wait for those who send it nothing. */
        return group->is_inter || call_has(call, ROLE_RECEIVE_COUNTS) ? PARTY_MEMBER : PARTY_PEER;
    default:
        return PARTY_MEMBER;
    }
}

static void describe_collective(const struct mpi_call *call, struct posted *posted)
{
    struct communicator group = groups_communicator(posted->communicator);
    enum rule rule = call->entry->rule;
    bool is_near = rule == RULE_NEIGHBOR_GATHER || rule == RULE_NEIGHBOR_TO_ALL;
    posted->shape = is_near ? SHAPE_NEIGHBORS : SHAPE_COLLECTIVE;
    posted->sent.party = party_in(call, &group);
    posted->sent.partners = (uint32_t)(group.size - 1 + (group.is_inter ? group.peer_count : 0));
    posted->channel = group.identity;
    /* Persistent collectives are made in one order, but may be started in any. */
    struct channel *made =
        call_has(call, ROLE_PERSISTENT_REQUEST) ? find_channel(group.identity) : NULL;
    if (made)
        posted->channel = scramble(~group.identity + made->count++);
}

void operations_describe(const struct mpi_call *call, struct posted *posted)
{
    posted->shape = SHAPE_NONE;
    posted->sends = posted->receives = posted->is_wild = false;
    posted->sent.key = posted->received.key = 0;
    if (!call_has(call, ROLE_COMMUNICATOR) || call_has(call, ROLE_PARTITIONS))
        return;
    posted->communicator = *call_argument(call, ROLE_COMMUNICATOR);
    if (call_has(call, ROLE_DESTINATION)) {
        posted->shape = SHAPE_MESSAGES;
        posted->destination = call_int(call, ROLE_DESTINATION);
        posted->send_tag = call_int(call, ROLE_SEND_TAG);
        posted->sends = posted->destination >= 0;
    }
    if (call_has(call, ROLE_SOURCE)) {
        posted->shape = SHAPE_MESSAGES;
        posted->source = call_int(call, ROLE_SOURCE);
        posted->receive_tag = call_int(call, ROLE_RECEIVE_TAG);
        posted->receives = posted->source != mpi.abi.null_process;
        posted->is_wild = posted->receives && (posted->source < 0 || posted->receive_tag < 0);
    }
    if (posted->shape == SHAPE_NONE)
        describe_collective(call, posted);
}

static void draw_tickets(struct posted *posted, const struct timing *timing, bool is_taken)
{
    if (posted->shape > SHAPE_MESSAGES)
        draw_collective(posted, timing);
    if (posted->sends) {
        draw_message(&posted->sent, posted, PARTY_SENDER, posted->destination, posted->send_tag,
                     timing, is_taken);
    }
    if (posted->receives && !posted->is_wild) {
        draw_message(&posted->received, posted, PARTY_RECEIVER, posted->source, posted->receive_tag,
                     timing, is_taken);
    }
}

/* Each rank is taken to send one message, for which all its neighbours wait. */
static void log_neighbors(const struct posted *posted, const struct timing *timing, unsigned steps,
                          uint32_t siblings)
{
    const struct communicator *group = groups_known(posted->communicator);
    if (!group)
        return;
    struct ticket ticket = posted->sent;
    ticket.key = key_of(posted->sent.key + (uint32_t)group->rank);
    ticket.party = PARTY_SENDER;
    ticket.partners = 1;
    if (steps & OPERATION_STARTS)
        operation_log_add(&ticket, timing, OPERATION_STARTS, 0);
    struct neighbors near = groups_neighbors(posted->communicator);
    ticket.party = PARTY_RECEIVER;
    for (int index = 0; (steps & OPERATION_ENDS) && index < near.source_count; index++) {
        ticket.key = key_of(posted->sent.key + (uint32_t)near.sources[index]);
        if (near.sources[index] != mpi.abi.null_process)
            operation_log_add(&ticket, timing, OPERATION_ENDS, siblings);
    }
}

static void log_tickets(const struct posted *posted, const struct timing *timing, unsigned steps,
                        uint32_t siblings)
{
    if (posted->sent.key && posted->shape == SHAPE_NEIGHBORS)
        log_neighbors(posted, timing, steps, siblings);
    else if (posted->sent.key)
        operation_log_add(&posted->sent, timing, steps, siblings);
    if (posted->received.key)
        operation_log_add(&posted->received, timing, steps, siblings);
}

uint32_t operations_count(const struct posted *posted)
{
    if (posted->shape != SHAPE_NEIGHBORS)
        return posted->sends + posted->receives + (posted->shape == SHAPE_COLLECTIVE);
    uint32_t count = 0;
    struct neighbors near = groups_known(posted->communicator)
                                ? groups_neighbors(posted->communicator)
                                : (struct neighbors){0};
    for (int index = 0; index < near.source_count; index++)
        count += near.sources[index] != mpi.abi.null_process;
    return count;
}

void operations_pass(const struct mpi_call *call, const struct timing *timing)
{
    if (!call_has(call, ROLE_COMMUNICATOR) || call_found_nothing(call))
        return;
    struct posted posted;
    operations_describe(call, &posted);
    /* A probe leaves the message to a later receive. */
    bool is_taken = call->entry->rule != RULE_PROBE;
    draw_tickets(&posted, timing, is_taken);
    if (posted.is_wild)
        draw_from_status(&posted, call_pointer(call, ROLE_STATUSES), timing, is_taken);
    log_tickets(&posted, timing, OPERATION_ENDS | (is_taken ? OPERATION_STARTS : 0),
                operations_count(&posted));
}

void operations_start(struct posted *posted, const struct timing *timing)
{
    draw_tickets(posted, timing, true);
    log_tickets(posted, timing, OPERATION_STARTS, 0);
}

static bool was_cancelled(const void *status)
{
    int is_cancelled = 0;
    if (mpi.abi.status_bytes(status) == 0)
        mpi.test_cancelled(status, &is_cancelled);
    return is_cancelled;
}

static void return_ticket(const struct posted *posted)
{
    const struct communicator *group = groups_known(posted->communicator);
    struct channel *channel =
        group && posted->received.key
            ? message_channel(name_link(group, PARTY_RECEIVER, posted->source), PARTY_RECEIVER,
                              posted->receive_tag)
            : NULL;
    if (channel)
        channel->count--;
}

void operations_end(struct posted *posted, const struct timing *timing, const void *status,
                    uint32_t siblings)
{
    if (posted->receives && status && was_cancelled(status)) {
        return_ticket(posted);
        return;
    }
    log_tickets(posted, timing, OPERATION_ENDS, siblings);
    if (!posted->is_wild || !status)
        return;
    draw_from_status(posted, status, timing, true);
    if (posted->received.key)
        operation_log_add(&posted->received, timing, OPERATION_STARTS | OPERATION_ENDS, siblings);
    posted->received.key = 0;
}
