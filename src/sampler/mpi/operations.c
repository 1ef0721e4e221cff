#include "sampler/mpi/operations.h"

#include "sampler/extension.h"
#include "sampler/mpi/channels.h"

/* The lot depends on no partner, and on no tag within a band, so the messages of a regular exchange
 * are kept together. */
static void draw(struct ticket *ticket, struct channel *channel, int tag,
                 const struct timing *timing, bool is_taken)
{
    ticket->number = 0;
    uint32_t *count = channel ? channel_count(channel, tag) : NULL;
    if (!count)
        return;
    ticket->number = channel->name + id_pair((uint32_t)tag, *count);
    ticket->lot = (uint32_t)scramble(channel->group.identity + id_pair(tag_band(tag), *count));
    ticket->interval = ticks_between(channel->last_entered, timing->entered);
    ticket->horizon = most(ticket->interval, channel->period - channel->period / 8);
    if (!is_taken)
        return;
    ++*count;
    channel->last_entered = timing->entered;
    channel->period = ticket->horizon;
}

static void draw_message(struct ticket *ticket, word communicator, enum party party, int peer,
                         int tag, const struct timing *timing, bool is_taken)
{
    enum channel_kind kind = party == PARTY_SENDER ? CHANNEL_SENDS : CHANNEL_RECEIVES;
    ticket->party = party;
    ticket->partners = 1;
    draw(ticket, peer < 0 ? NULL : channel_find(communicator, kind, peer, tag), tag, timing,
         is_taken);
}

static void draw_from_status(struct posted *posted, const void *status, const struct timing *timing,
                             bool is_taken)
{
    const int *origin = (const int *)status + mpi.abi.status_source;
    draw_message(&posted->received, posted->communicator, PARTY_RECEIVER, origin[0], origin[1],
                 timing, is_taken);
}

static enum party party_in(const struct mpi_call *call, const struct communicator *group)
{
    switch (call->function->rule) {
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

/* Returns the channel of all the communicator's collectives. */
static struct channel *describe_collective(const struct mpi_call *call, struct posted *posted)
{
    enum channel_kind kind = call_is_of_object(call) && !call_has(call, ROLE_NEW_COMMUNICATOR)
                                 ? CHANNEL_OBJECT
                                 : CHANNEL_COLLECTIVES;
    struct channel *channel = channel_find(posted->communicator, kind, 0, 0);
    enum rule rule = call->function->rule;
    bool is_near = rule == RULE_NEIGHBOR_GATHER || rule == RULE_NEIGHBOR_TO_ALL;
    posted->shape = is_near ? SHAPE_NEIGHBORS : SHAPE_COLLECTIVE;
    if (!channel)
        return NULL;
    const struct communicator *group = &channel->group;
    posted->sent.party = party_in(call, group);
    posted->sent.partners = (uint32_t)(group->size - 1 + (group->is_inter ? group->peer_count : 0));
    return channel;
}

/* Returns a collective's channel. */
static struct channel *describe(const struct mpi_call *call, struct posted *posted)
{
    channels.era += call_has(call, ROLE_NEW_COMMUNICATOR);
    posted->shape = SHAPE_NONE;
    posted->sends = posted->receives = posted->is_wild = false;
    posted->sent.number = posted->received.number = 0;
    if (!call_has(call, ROLE_COMMUNICATOR))
        return NULL;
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
    return posted->shape == SHAPE_NONE ? describe_collective(call, posted) : NULL;
}

/* A partitioned send is bound to one receive: the one that was made in the same turn. */
static int number_partitioned(const struct posted *posted)
{
    int peer = posted->sends ? posted->destination : posted->source;
    int tag = posted->sends ? posted->send_tag : posted->receive_tag;
    enum channel_kind kind =
        posted->sends ? CHANNEL_PARTITIONED_SENDS : CHANNEL_PARTITIONED_RECEIVES;
    struct channel *channel = channel_find(posted->communicator, kind, peer, tag);
    uint32_t *count = channel ? channel_count(channel, tag) : NULL;
    if (!count)
        return 0;
    return (int)(scramble(channel->name + id_pair((uint32_t)tag, (*count)++)) % INT32_MAX) + 1;
}

void operations_describe(const struct mpi_call *call, struct posted *posted)
{
    struct channel *collectives = describe(call, posted);
    /* Persistent collectives are made in one order, but may be started in any. */
    bool is_persistent = collectives && call_has(call, ROLE_PERSISTENT_REQUEST);
    posted->persistent_number = is_persistent ? (int)(collectives->count++ % INT32_MAX) + 1 : 0;
    if (call_has(call, ROLE_PARTITIONS) && (posted->sends || posted->receives)) {
        posted->persistent_number = number_partitioned(posted);
        posted->partitions = posted->sends ? call_int(call, ROLE_PARTITIONS) : 0;
    }
}

static void draw_messages(struct posted *posted, const struct timing *timing, bool is_taken)
{
    if (posted->sends) {
        draw_message(&posted->sent, posted->communicator, PARTY_SENDER, posted->destination,
                     posted->send_tag, timing, is_taken);
    }
    if (posted->receives && !posted->is_wild) {
        draw_message(&posted->received, posted->communicator, PARTY_RECEIVER, posted->source,
                     posted->receive_tag, timing, is_taken);
    }
}

/* Each rank is taken to send one message, for which all its neighbours wait. */
static __attribute__((noinline)) void log_neighbors(const struct posted *posted,
                                                    const struct timing *timing, unsigned steps,
                                                    uint32_t siblings)
{
    const struct communicator *group = groups_known(posted->communicator);
    if (!group)
        return;
    struct ticket ticket = posted->sent;
    ticket.number = scramble(posted->sent.number) + (uint32_t)group->rank;
    ticket.party = PARTY_SENDER;
    ticket.partners = 1;
    if (steps & OPERATION_STARTS)
        operation_log_add(&ticket, timing, OPERATION_STARTS, 0);
    struct neighbors near = groups_neighbors(posted->communicator);
    ticket.party = PARTY_RECEIVER;
    for (int index = 0; (steps & OPERATION_ENDS) && index < near.source_count; index++) {
        ticket.number = scramble(posted->sent.number) + (uint32_t)near.sources[index];
        if (near.sources[index] != mpi.abi.null_process)
            operation_log_add(&ticket, timing, OPERATION_ENDS, siblings);
    }
}

static void log_tickets(const struct posted *posted, const struct timing *timing, unsigned steps,
                        uint32_t siblings)
{
    if (posted->sent.number && posted->shape == SHAPE_NEIGHBORS)
        log_neighbors(posted, timing, steps, siblings);
    else if (posted->sent.number)
        operation_log_add(&posted->sent, timing, steps, siblings);
    if (posted->received.number)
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
    if (call_found_nothing(call))
        return;
    struct posted posted;
    struct channel *collectives = describe(call, &posted);
    /* A probe leaves the message to a later receive. */
    bool is_taken = call->function->rule != RULE_PROBE;
    if (collectives)
        draw(&posted.sent, collectives, 0, timing, true);
    draw_messages(&posted, timing, is_taken);
    if (posted.is_wild)
        draw_from_status(&posted, call_pointer(call, ROLE_STATUSES), timing, is_taken);
    log_tickets(&posted, timing, OPERATION_ENDS | (is_taken ? OPERATION_STARTS : 0),
                operations_count(&posted));
}

/* Threads that post the same receive may come here in another order than they came to the library.
 * Their messages arrive in the library's order. */
static __attribute__((noinline)) bool may_race(const struct posted *posted)
{
    struct channel *channel =
        channel_find(posted->communicator, CHANNEL_RECEIVES, posted->source, posted->receive_tag);
    if (!channel)
        return false;
    uint16_t thread = current_thread->status.id % (SEVERAL_POSTERS - 1) + 1;
    channel->poster = channel->poster == 0 || channel->poster == thread ? thread : SEVERAL_POSTERS;
    return channel->poster == SEVERAL_POSTERS;
}

__attribute__((noinline)) void operations_ready(struct posted *posted, int partitions,
                                                const struct timing *timing)
{
    posted->unready -= partitions;
    if (posted->unready > 0 || !posted->persistent_number)
        return;
    struct ticket *ticket = posted->sends ? &posted->sent : &posted->received;
    ticket->party = posted->sends ? PARTY_SENDER : PARTY_RECEIVER;
    ticket->partners = 1;
    draw(ticket,
         channel_find(posted->communicator, CHANNEL_PERSISTENT, posted->persistent_number, 0), 0,
         timing, true);
    log_tickets(posted, timing, OPERATION_STARTS, 0);
}

void operations_start(struct posted *posted, const struct timing *timing)
{
    if (posted->persistent_number && posted->shape == SHAPE_MESSAGES) {
        posted->unready = posted->partitions;
        operations_ready(posted, 0, timing);
        return;
    }
    if (mpi.allows_threads && posted->receives && !posted->sends && !posted->is_wild &&
        may_race(posted)) {
        posted->is_wild = true;
        posted->received.number = 0;
    }
    if (posted->is_wild)
        posted->posted_at = timing->entered;
    if (posted->shape > SHAPE_MESSAGES) {
        int number = posted->persistent_number;
        enum channel_kind kind = number ? CHANNEL_PERSISTENT : CHANNEL_COLLECTIVES;
        draw(&posted->sent, channel_find(posted->communicator, kind, number, 0), 0, timing, true);
    }
    draw_messages(posted, timing, true);
    log_tickets(posted, timing, OPERATION_STARTS, 0);
}

void operations_withdraw(const struct posted *posted)
{
    struct channel *channel = posted->received.number
                                  ? channel_find(posted->communicator, CHANNEL_RECEIVES,
                                                 posted->source, posted->receive_tag)
                                  : NULL;
    if (channel)
        --*channel_count(channel, posted->receive_tag);
}

/* MPI matches receives in the order of posting, and one that was posted later may have drawn. */
static __attribute__((noinline)) void draw_late(struct posted *posted, const void *status)
{
    const int *origin = (const int *)status + mpi.abi.status_source;
    const struct channel *channel =
        origin[0] < 0 ? NULL
                      : channel_find(posted->communicator, CHANNEL_RECEIVES, origin[0], origin[1]);
    bool has_wildcard = posted->source < 0 || posted->receive_tag < 0;
    if (has_wildcard && channel && channel->last_entered > posted->posted_at)
        sampler_note(false, OVERTAKEN_WILDCARD
                     " by a later receive from the same sender, so sonde may have paired each with "
                     "the other's send. Their waiting may count as transfer.");
    draw_from_status(posted, status, &(struct timing){.entered = posted->posted_at}, true);
}

void operations_end(struct posted *posted, const struct timing *timing, const void *status,
                    uint32_t siblings)
{
    log_tickets(posted, timing, OPERATION_ENDS, siblings);
    if (!posted->is_wild || !status)
        return;
    draw_late(posted, status);
    if (posted->received.number)
        operation_log_add(&posted->received, timing, OPERATION_STARTS | OPERATION_ENDS, siblings);
    posted->received.number = 0;
}
