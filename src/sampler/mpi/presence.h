/* Where each thread that uses MPI is now, and for whom its call waits, in case the job hangs.
 * Only the thread writes this. A flush reads it meanwhile, so a poll's partners stand until those
 * of the next are all noted. */
#pragma once

#include "sampler/mpi/library.h"
#include "sampler/mpi/totals.h"

struct partner {
    word communicator; /* 0 for MPI_COMM_WORLD. */
    int peer, tag;
    enum partner_kind kind;
};

enum {
    PARTNER_LIMIT = 20
};

/* A thread's room. */
struct __attribute__((may_alias)) presence {
    const struct site *site; /* Of the call under way, or of the last of some fruitless polls. */
    uint64_t since;
    uint32_t partner_count; /* Also those past the limit. */
    uint32_t noted_count;   /* Of the call that is about to be made. */
    uint32_t last_sample;   /* Its stack. */
    uint16_t samples_outside;
    bool has_called, is_polling;
    struct partner partners[PARTNER_LIMIT];
};

_Static_assert(sizeof(struct presence) <= EXTENSION_ROOM, "fits in the thread's room");

static inline struct presence *presence_of(struct sampled_thread *thread)
{
    return (struct presence *)thread->room[EXTENSION_MPI_PRESENCE];
}

static inline void presence_add_partner(struct presence *presence, enum partner_kind kind,
                                        word communicator, int peer, int tag)
{
    if (kind <= PARTNER_SOURCE && peer == mpi.abi.null_process)
        return;
    word handle = handle_value(communicator);
    if (presence->noted_count < PARTNER_LIMIT)
        presence->partners[presence->noted_count] =
            (struct partner){handle == mpi.world ? 0 : handle, peer, tag, kind};
    presence->noted_count++;
}

/* Whether no member can leave before all have come. */
static inline bool is_synchronising(const struct mpi_call *call)
{
    enum rule rule = call->function->rule;
    return rule == RULE_BARRIER || rule == RULE_ALL_REDUCE || rule == RULE_ALL_GATHER ||
           call_has(call, ROLE_NEW_COMMUNICATOR);
}

/* Before a call: notes the partners that its arguments name. Those of requests may be added. */
static inline void presence_describe(struct presence *presence, const struct mpi_call *call)
{
    presence->noted_count = 0;
    if (call->function->rule == RULE_FINALIZE && !call_has(call, ROLE_SESSION))
        presence_add_partner(presence, PARTNER_ALL_MEMBERS, mpi.world, 0, 0);
    if (!call_has(call, ROLE_COMMUNICATOR) || call_has(call, ROLE_NEW_REQUEST) ||
        call_has(call, ROLE_PERSISTENT_REQUEST))
        return;
    word communicator = *call_argument(call, ROLE_COMMUNICATOR);
    if (call_has(call, ROLE_SOURCE))
        presence_add_partner(presence, PARTNER_SOURCE, communicator, call_int(call, ROLE_SOURCE),
                             call_int(call, ROLE_RECEIVE_TAG));
    if (call_has(call, ROLE_DESTINATION))
        presence_add_partner(presence, PARTNER_DESTINATION, communicator,
                             call_int(call, ROLE_DESTINATION), call_int(call, ROLE_SEND_TAG));
    else if (!call_has(call, ROLE_SOURCE))
        presence_add_partner(presence,
                             is_synchronising(call) ? PARTNER_ALL_MEMBERS : PARTNER_SOME_MEMBERS,
                             communicator, 0, 0);
}

static inline void presence_enter(struct presence *presence, const struct mpi_call *call,
                                  const struct site *site, uint64_t now)
{
    presence->is_polling &= call_is_poll(call);
    presence->since = presence->is_polling ? presence->since : now;
    presence->partner_count = presence->noted_count;
    presence->site = site;
    presence->has_called = true;
}

static inline void presence_leave(struct presence *presence, bool was_in_vain)
{
    presence->is_polling = was_in_vain;
    presence->site = was_in_vain ? presence->site : NULL;
}

/* At signal time. Sites from `site_count` on have no record yet. */
void presence_note_sample(struct sampled_thread *thread, const struct sample *sample);
void presence_flush(const struct flush *flush, uint32_t site_count);
