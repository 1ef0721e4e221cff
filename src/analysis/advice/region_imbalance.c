/* A parallel region whose threads wait for each other at its barriers. */
#include "analysis/advice/regions.h"
#include "analysis/parallel/openmp_causes.h"
#include "support/short_names.h"

static const double least_imbalance = 0.15;

/* A sentence on the region's largest cause, or nothing. */
static char *describe_cause(const struct advisor *advisor, const struct openmp_region *region)
{
    uint32_t count;
    g_autofree struct barrier_cause *causes =
        find_barrier_causes(advisor->openmp, advisor->view, &count);
    const struct barrier_cause *cause = causes;
    while (cause < causes + count && cause->region != region)
        cause++;
    if (cause == causes + count || cause->location == NO_ID)
        return g_strdup("");
    const struct profile *profile = advisor->profile;
    uint32_t holder = profile->locations[cause->location].function;
    uint32_t function = cause->callee == NO_ID ? holder : cause->callee;
    if (function == region->body)
        return g_strdup("");
    g_autofree char *name = bare_function_name(profile->functions[function].name);
    g_autofree char *caller = holder == function || holder == region->body
                                  ? NULL
                                  : bare_function_name(profile->functions[holder].name);
    return g_strdup_printf(" The last thread is kept by %s%s%s, which causes %s of that.", name,
                           caller ? " in " : "", caller ?: "",
                           format_nanoseconds((uint64_t)cause->caused).text);
}

void advise_on_region_imbalance(struct advisor *advisor)
{
    if (!advisor->openmp)
        return;
    for (uint32_t index = 0; index < advisor->openmp->region_count; index++) {
        const struct openmp_region *region = &advisor->openmp->regions[index];
        /* Threads that take turns on a processor wait for each other whatever their shares. */
        if (is_crowded(advisor, region))
            continue;
        struct finding finding =
            finding_in_region(advisor, region, region->imbalance, region->threads);
        /* Threads that queued for a lock reach the barrier one after another. */
        if (2 * region->lock_wait > region->imbalance ||
            (double)region->imbalance < least_imbalance * (double)region->elapsed ||
            !is_worth_parallel_advice(advisor, region->imbalance) ||
            has_finding(advisor, "short-regions", &finding))
            continue;
        point_at_longest_wait(&finding, region, false);
        finding.kind = "region-imbalance";
        finding.title = g_strdup("A parallel region is imbalanced");
        g_autofree char *cause = describe_cause(advisor, region);
        finding.evidence = g_strdup_printf(
            "On average, each of its %u threads waits for the others for %s of the "
            "region's %s (%s).%s",
            region->threads, format_nanoseconds(region->imbalance).text,
            format_nanoseconds(region->elapsed).text,
            format_share((double)region->imbalance / (double)region->elapsed).text, cause);
        finding.remedy = g_strdup("Hand out the work in smaller pieces, with schedule(dynamic) or "
                                  "schedule(guided), or collapse nested loops. nowait removes a "
                                  "barrier that the next loop does not need.");
        add_finding(advisor, finding);
    }
}
