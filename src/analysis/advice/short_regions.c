/* A parallel region that ends too soon to pay for starting and joining its team. */
#include "analysis/advice/regions.h"

enum {
    LEAST_INSTANCES = 1000,
    LONGEST_INSTANCE = 20 * 1000,
};

static const double least_lost_share = 0.25;

void advise_on_short_regions(struct advisor *advisor)
{
    for (uint32_t index = 0; advisor->openmp && index < advisor->openmp->region_count; index++) {
        const struct openmp_region *region = &advisor->openmp->regions[index];
        /* In so short a region, the wait at its end is for threads that were slow to start. */
        uint64_t lost = MIN(region->overhead + region->imbalance, region->elapsed);
        if (region->threads < 2 || region->instances < LEAST_INSTANCES ||
            (region->elapsed - lost) * advisor->openmp->ranks / region->instances >
                LONGEST_INSTANCE ||
            (double)lost < least_lost_share * (double)region->elapsed ||
            !is_worth_parallel_advice(advisor, lost))
            continue;
        struct finding finding = finding_in_region(advisor, region, lost, region->threads);
        finding.kind = "short-regions";
        finding.title = g_strdup("A parallel region is too short to pay");
        finding.evidence = g_strdup_printf(
            "It ran %s times, for %s each, and %s of that went into starting and joining its "
            "threads.",
            format_count(region->instances).text, format_nanoseconds(region->instance_time).text,
            format_share((double)lost / (double)region->elapsed).text);
        finding.remedy = g_strdup("Make an outer loop the parallel one, or merge neighbouring "
                                  "regions. An if clause keeps small cases serial.");
        add_finding(advisor, finding);
    }
}
