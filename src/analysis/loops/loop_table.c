#include "analysis/loops/loop_table.h"

#include "support/array.h"

static int compare_spans(const void *left_pointer, const void *right_pointer)
{
    const struct loop_span *left = left_pointer, *right = right_pointer;
    int order = compare_values(left->module, right->module);
    return order ? order : compare_values(left->start, right->start);
}

void loops_sort_spans(struct loops *loops)
{
    array_sort(loops->spans, loops->span_count, compare_spans);
}

void loops_destroy(struct loops *loops)
{
    grouping_deinit(&loops->trips_by_loop);
    g_free(loops->loops);
    g_free(loops->spans);
    g_free(loops->trips);
    g_free(loops->lacks_code);
    g_free(loops);
}

static int locate_in_span(const void *wanted_pointer, const void *span_pointer)
{
    const struct loop_span *wanted = wanted_pointer, *span = span_pointer;
    if (wanted->module == span->module && wanted->start >= span->start && wanted->start < span->end)
        return 0;
    return compare_spans(wanted, span);
}

uint32_t loops_at(const struct loops *loops, uint32_t module, uint64_t address)
{
    struct loop_span wanted = {.module = module, .start = address};
    const struct loop_span *span = loops->spans ? bsearch(&wanted, loops->spans, loops->span_count,
                                                          sizeof wanted, locate_in_span)
                                                : NULL;
    return span ? span->loop : NO_ID;
}

uint32_t loop_function(const struct profile *profile, const struct loop *loop)
{
    uint32_t holder = profile_real_function(profile, loop->location);
    for (uint32_t id = 0;
         loop->source.function != profile->functions[holder].name && id < profile->function_count;
         id++) {
        if (profile->functions[id].name == loop->source.function &&
            profile->functions[id].module == loop->module)
            return id;
    }
    return holder;
}

struct trips loop_trips(const struct loops *loops, uint32_t loop, const bool *threads)
{
    struct trips sum = {0};
    for_each_member (row, loops->trips_by_loop, loop) {
        if (!threads || threads[loops->trips[*row].thread]) {
            sum.entries += loops->trips[*row].trips.entries;
            sum.iterations += loops->trips[*row].trips.iterations;
        }
    }
    /* Counting that stops inside a loop leaves a jump without the arrival that it is taken from. */
    return (struct trips){sum.entries > INT64_MAX ? 0 : sum.entries,
                          sum.iterations > INT64_MAX ? 0 : sum.iterations};
}
