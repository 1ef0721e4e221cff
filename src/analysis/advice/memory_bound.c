/* A loop that moves data nearly as fast as the machine can, so that faster arithmetic is no help.
 */
#include "analysis/advice/loop_rules.h"
#include "analysis/roofline/roofline.h"

/* The ceilings are measured with vectors, and a scalar stream reaches about two thirds of them. */
static const double least_share_of_ceiling = 0.5;

const struct roofline_row *find_traffic_bound(const struct advisor *advisor,
                                              const struct loop *loop)
{
    const struct roofline *roofline = advisor->roofline;
    for (uint32_t index = 0; roofline && index < roofline->row_count; index++) {
        const struct roofline_row *row = &roofline->rows[index];
        const char *module = profile_module_name(roofline->timed->profile, row->loop->module);
        if (row->loop->header == loop->header &&
            g_strcmp0(module, profile_module_name(advisor->profile, loop->module)) == 0)
            return (row->bound == BOUND_MEMORY || row->bound == BOUND_L3) &&
                           row->of_ceiling >= least_share_of_ceiling
                       ? row
                       : NULL;
    }
    return NULL;
}

bool advise_on_memory_bound(const struct loop_case *subject)
{
    const struct roofline_row *row = find_traffic_bound(subject->advisor, subject->hot->loop);
    if (!row)
        return false;
    struct finding finding = loop_finding(
        subject, "A loop waits for memory",
        "It moves %.1f GB/s to and from %s, which is %.0f%% of what this machine can, with %.2g "
        "operations for each byte.",
        row->traffic[row->level] / 1e9, row->bound == BOUND_L3 ? "the last-level cache" : "memory",
        100 * row->of_ceiling, roofline_intensity(row, row->level));
    finding.kind = "memory-bound";
    finding.remedy =
        g_strdup("Vectors will gain little. Move fewer bytes: fuse it with the next loop over the "
                 "same arrays, "
                 "work in blocks that fit the cache, or store the data in single precision.");
    add_finding(subject->advisor, finding);
    return true;
}
