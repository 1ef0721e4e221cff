/* A parallel region whose threads queue for a lock or a critical section. */
#include "analysis/advice/regions.h"

static const double least_wait = 0.1;

void advise_on_lock_contention(struct advisor *advisor)
{
    for (uint32_t index = 0; advisor->openmp && index < advisor->openmp->region_count; index++) {
        const struct openmp_region *region = &advisor->openmp->regions[index];
        if (region->threads < 2 ||
            (double)region->lock_wait < least_wait * (double)region->elapsed ||
            !is_worth_parallel_advice(advisor, region->lock_wait))
            continue;
        struct finding finding =
            finding_in_region(advisor, region, region->lock_wait, region->threads);
        point_at_longest_wait(&finding, region, true);
        finding.kind = "lock-contention";
        finding.title = g_strdup("Threads queue for a lock");
        finding.evidence =
            g_strdup_printf("On average, each of the %u threads waits for locks and critical "
                            "sections for %s of the "
                            "region's %s (%s).",
                            region->threads, format_nanoseconds(region->lock_wait).text,
                            format_nanoseconds(region->elapsed).text,
                            format_share((double)region->lock_wait / (double)region->elapsed).text);
        finding.remedy = g_strdup("Let each thread collect its own result and combine them at the "
                                  "end, as a reduction clause does. Otherwise move work out of the "
                                  "locked part, and give unrelated data different locks.");
        add_finding(advisor, finding);
    }
}
