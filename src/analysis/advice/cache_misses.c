/* A loop that jumps about in memory and misses the simulated cache, where no swap of loops helps.
 */
#include "analysis/advice/loop_rules.h"

enum {
    LEAST_MISSES = 10000
};

static const double least_misses_per_jump = 0.5;

bool advise_on_cache_misses(const struct loop_case *subject)
{
    const struct diagnosis *diagnosis = subject->diagnosis;
    uint32_t jumps = diagnosis->access_count - diagnosis->walks[WALK_CONTIGUOUS];
    struct loop_misses counts = subject->hot->cache;
    if (jumps == 0 || counts.misses < LEAST_MISSES ||
        (double)counts.misses < least_misses_per_jump * jumps * (double)counts.passes)
        return false;
    bool is_indirect =
        2 * (diagnosis->walks[WALK_INDIRECT] + diagnosis->walks[WALK_IRREGULAR]) > jumps;
    struct finding finding =
        loop_finding(subject, "A loop jumps about in memory",
                     "%s of its %s accesses (%s) miss the first-level cache.",
                     format_count(counts.misses).text, format_count(counts.accesses).text,
                     format_share((double)counts.misses / (double)MAX(counts.accesses, 1)).text);
    finding.kind = "cache-misses";
    finding.remedy = g_strdup(
        is_indirect ? "Number the elements so that those that are used together lie together, or "
                      "sort the indices."
                    : "Work in blocks of about 32 by 32 elements, so that each cache line is used "
                      "up while it is in the cache. Or store the array the other way round.");
    add_finding(subject->advisor, finding);
    return true;
}
