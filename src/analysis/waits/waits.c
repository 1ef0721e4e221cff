#include "analysis/waits/waits.h"

#include "analysis/waits/clocks.h"
#include "profile/loading/job_summary.h"
#include "profile/loading/load_mpi.h"

#define ATTACHMENT "matched waits"

static struct waits *waits_create(const struct profile *profile)
{
    if (!profile_mpi(profile) || !profile_waits(profile) || !profile_waits(profile)->clocks ||
        (profile_summary(profile) && profile_summary(profile)->has_open_calls))
        return NULL;
    struct waits *waits = g_new0(struct waits, 1);
    waits->events = events_create(profile);
    g_autofree double *clock_errors = clocks_align(&waits->events);
    for (uint32_t host = 0; host < waits->events.host_count; host++) {
        waits->has_lone_host |= isnan(clock_errors[host]);
        waits->clock_error = fmax(waits->clock_error, clock_errors[host]);
    }
    waits->matches = match_events(&waits->events, clock_errors);
    waits->division = divide_time(profile, &waits->events, waits->matches);
    waits->chains = chains_create(&waits->division);
    return waits;
}

static void waits_destroy(void *pointer)
{
    struct waits *waits = pointer;
    chains_deinit(&waits->chains);
    division_deinit(&waits->division);
    g_free(waits->matches);
    events_deinit(&waits->events);
    g_free(waits);
}

const struct waits *waits_of(const struct profile *profile)
{
    struct waits *waits = profile_attachment(profile, ATTACHMENT);
    if (!waits && (waits = waits_create(profile)))
        profile_attach((struct profile *)profile, ATTACHMENT, waits, waits_destroy);
    return waits;
}

double waits_for_transfers(const struct waits *waits, const bool *is_site_wanted)
{
    const struct chains *chains = &waits->chains;
    g_autofree double *factors = chains_follow(chains, &waits->division, is_site_wanted);
    double sum = 0;
    for (uint32_t id = 0; id < chains->lateness_count; id++) {
        const struct lateness *lateness = &chains->latenesses[id];
        sum += lateness->site == NO_ID ? 0 : lateness->wait.amount * factors[lateness->group];
    }
    return sum;
}
