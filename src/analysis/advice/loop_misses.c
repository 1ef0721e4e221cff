#include "analysis/advice/loop_misses.h"

struct loop_misses count_misses(const struct loop_case *subject)
{
    enum {
        PASSES,
        READS,
        WRITES,
        READ_MISSES,
        WRITE_MISSES,
        COUNT
    };
    static const char *const names[COUNT] = {"Ir", "Dr", "Dw", "D1mr", "D1mw"};
    const struct view *view = subject->advisor->view;
    const struct loops *loops = subject->advisor->hot->loops;
    const struct loop *loop = subject->hot->loop;
    uint32_t metrics[COUNT];
    for (size_t count = 0; count < COUNT; count++) {
        metrics[count] = profile_find_metric(view->profile, names[count]);
        if (metrics[count] == NO_ID)
            return (struct loop_misses){0};
    }
    uint64_t sums[COUNT] = {0};
    for (size_t row = 0; row < view->costs->count; row++) {
        const struct location *location = view_location(view, view_row_frame(view, row));
        if (location->module != loop->module || !view_keeps_row(view, row) ||
            loops_at(loops, location->module, location->address) != loop - loops->loops)
            continue;
        for (size_t count = location->address != loop->header; count < COUNT; count++)
            sums[count] += costs_value(view->costs, row, metrics[count]);
    }
    return (struct loop_misses){sums[PASSES], sums[READS] + sums[WRITES],
                                sums[READ_MISSES] + sums[WRITE_MISSES]};
}
