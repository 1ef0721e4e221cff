/* What a view's threads allocated within its focus, by line of own code. Sizes are bytes.
 *
 * Processes have their peaks at different times, so all that is about the peak is of one process,
 * that with the largest. The other amounts are sums over all. */
#pragma once

#include "analysis/memory/sizes.h"
#include "profile/loading/load_memory.h"

struct heap_line {
    uint32_t location;    /* In own code, unless none led to the allocation. */
    const char *variable; /* NULL if unknown, or a temporary. */
    uint64_t amounts[HEAP_AMOUNT_COUNT];
    uint64_t summed_peak; /* Over all processes, as the metric `peak` is. */
    struct size_steps live;
};

struct heap_analysis {
    uint32_t process; /* With the largest peak. */
    struct heap_line total;
    uint64_t peak_error;
    struct heap_line *lines; /* The largest peak first. */
    uint32_t line_count;
};

/* NULL unless the profile was recorded with --memory. */
struct heap_analysis *heap_analyse(const struct view *view);
void heap_analysis_destroy(struct heap_analysis *analysis);
DEFINE_CLEANUP(heap_analysis, heap_analysis_destroy)

/* By heap if there is one, else by resident size; NO_ID if neither is known. */
static inline uint32_t largest_process(const struct sizes *sizes, const struct heap_analysis *heap)
{
    return heap ? heap->process : sizes->count > 0 ? sizes->rows[0].process : NO_ID;
}

static inline uint64_t heap_touched(const struct heap_line *line)
{
    return line->amounts[HEAP_PEAK] - MIN(line->amounts[HEAP_UNTOUCHED], line->amounts[HEAP_PEAK]);
}

static inline bool is_mostly_touched(const struct heap_line *line)
{
    return line->amounts[HEAP_UNTOUCHED] <= line->amounts[HEAP_PEAK] / 50;
}
