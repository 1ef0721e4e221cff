#include "sampler/mpi/presence.h"

#include "sampler/bounds.h"
#include "sampler/mpi/memberships.h"
#include "sampler/ticks.h"

/* A thread with that many samples in a row between its polls is working, not waiting. */
enum {
    SAMPLES_OF_WORK = 8
};

void presence_note_sample(struct sampled_thread *thread, const struct sample *sample)
{
    struct presence *presence = presence_of(thread);
    if (!presence->has_called)
        return;
    presence->last_sample = sample->stack;
    if (thread->status.activity == ACTIVITY_MPI)
        presence->samples_outside = 0;
    else if (++presence->samples_outside >= SAMPLES_OF_WORK)
        presence_leave(presence, false);
}

static void put_partner(struct record_buffer *out, struct partner partner)
{
    record_put_number(out, partner.kind);
    record_put_number(out, partner.communicator ? membership_identity(partner.communicator)
                                                : WORLD_COMMUNICATOR);
    record_put_number(out, partner.peer < 0 ? 0 : (uint64_t)partner.peer + 1);
    record_put_number(out, partner.tag < 0 ? 0 : (uint64_t)partner.tag + 1);
}

void presence_flush(const struct flush *flush, uint32_t site_count)
{
    struct record_buffer *out = flush->out;
    memberships_put(flush);
    uint64_t now = ticks_now();
    double tick = mpi_totals_tick();
    record_begin(out, RECORD_MPI_PRESENCE);
    record_put_number(out, sampler_elapsed());
    record_put_period(out, period_now());
    for (struct sampled_thread *thread = NULL; (thread = next_thread(thread));) {
        const struct presence *presence = presence_of(thread);
        if (!presence->has_called)
            continue;
        const struct site *site = __atomic_load_n(&presence->site, __ATOMIC_RELAXED);
        bool is_in_call = site && site->id < site_count;
        record_put_number(out, thread->status.id);
        record_put_number(out, presence->last_sample);
        record_put_number(out, is_in_call ? site->id + 1 : 0);
        if (!is_in_call)
            continue;
        uint32_t count = __atomic_load_n(&presence->partner_count, __ATOMIC_RELAXED);
        record_put_number(out, (uint64_t)((double)ticks_between(presence->since, now) * tick));
        record_put_number(out, presence->is_polling);
        record_put_number(out, count - least(count, PARTNER_LIMIT));
        record_put_number(out, least(count, PARTNER_LIMIT));
        for (uint32_t index = 0; index < least(count, PARTNER_LIMIT); index++)
            put_partner(out, presence->partners[index]);
    }
    record_end(out);
}
