#include "analysis/advice/hot_loops.h"

#include "analysis/loops/loops.h"
#include "analysis/view/own_code.h"
#include "support/array.h"

/* Returns the loop of each frame. */
static uint32_t *sum_costs(struct hot_loops *hot, const struct view *view, const bool *wanted)
{
    uint32_t *loops = id_array_create(view->frame_count);
    for (uint32_t id = 0; id < view->frame_count; id++) {
        const struct location *location = view_location(view, id);
        if (wanted[view->frames[id].location] && location->module != MARKER_MODULE)
            loops[id] = loops_at(hot->loops, location->module, location->address);
    }
    g_autofree bool *is_outermost = view_outermost_frames(view, loops, hot->loops->count);
    for (uint32_t id = 0; id < view->frame_count; id++) {
        const struct frame *frame = &view->frames[id];
        if (loops[id] == NO_ID)
            continue;
        cost_add(&hot->self_costs[loops[id]], frame->self);
        if (is_outermost[id])
            cost_add(&hot->call_costs[loops[id]], frame->inclusive);
    }
    for (uint32_t id = 0; id < hot->loops->count; id++)
        hot->call_costs[id] = cost_minus(hot->call_costs[id], hot->self_costs[id]);
    return loops;
}

static uint64_t amount_of(const struct hot_loops *hot, uint32_t loop)
{
    return hot->self_costs[loop].amount + hot->call_costs[loop].amount;
}

static int costliest_loop_first(const void *left, const void *right, void *hot)
{
    return compare_values(amount_of(hot, *(const uint32_t *)right),
                          amount_of(hot, *(const uint32_t *)left));
}

static void sum_copies(struct hot_loops *hot, const struct profile *profile)
{
    const struct loops *loops = hot->loops;
    g_autofree uint32_t *order = id_array_create(loops->count);
    for (uint32_t id = 0; id < loops->count; id++)
        order[id] = id;
    qsort_r(order, loops->count, sizeof *order, costliest_loop_first, hot);
    struct id_map statements = {0};
    for (uint32_t *id = order; id < order + loops->count; id++) {
        const struct loop *loop = &loops->loops[*id];
        uint64_t key = loop->source.line && loop->file != NO_ID
                           ? id_pair(loop->file, 2 * loop->source.line + loop->is_innermost)
                           : id_pair(NO_ID, *id);
        uint32_t owner = id_map_find(&statements, key);
        if (owner == NO_ID && amount_of(hot, *id) == 0)
            continue;
        if (owner == NO_ID)
            owner = id_map_intern(
                &statements, key,
                array_append(hot->list, hot->count,
                             (struct hot_loop){loop, .function = loop_function(profile, loop)}));
        struct hot_loop *sum = &hot->list[owner];
        hot->owners[*id] = owner;
        cost_add(&sum->self, hot->self_costs[*id]);
        cost_add(&sum->calls, hot->call_costs[*id]);
        sum->has_vector_copy |= loop->vector_count > 0;
        if (loop->parent != NO_ID && sum->loop == loop) {
            sum->around = hot->self_costs[loop->parent];
            cost_add(&sum->around, hot->call_costs[loop->parent]);
        }
    }
    id_map_deinit(&statements);
}

static void sum_other_metrics(struct hot_loops *hot, const struct view *view,
                              const uint32_t *frame_loops)
{
    enum {
        EXECUTIONS,
        READS,
        WRITES,
        READ_MISSES,
        WRITE_MISSES,
        COUNT
    };
    static const char *const names[COUNT] = {"Ir", "Dr", "Dw", "D1mr", "D1mw"};
    uint32_t metrics[COUNT];
    bool has_cache = true;
    for (size_t count = 0; count < COUNT; count++)
        has_cache &= (metrics[count] = profile_find_metric(view->profile, names[count])) != NO_ID;
    const struct costs *costs = view->costs;
    bool has_kernel = view->measure.is_sampled && view->measure.is_time;
    for (size_t row = 0; (has_cache || has_kernel) && row < costs->count; row++) {
        uint32_t frame = view_row_frame(view, row), loop = frame_loops[frame];
        if (loop == NO_ID || hot->owners[loop] == NO_ID || !view_keeps_row(view, row))
            continue;
        struct hot_loop *sum = &hot->list[hot->owners[loop]];
        sum->kernel_time += has_kernel ? costs_value(costs, row, KERNEL_COLUMN) : 0;
        if (!has_cache || sum->loop != &hot->loops->loops[loop])
            continue;
        if (view_location(view, frame)->address == sum->loop->header)
            sum->cache.passes += costs_value(costs, row, metrics[EXECUTIONS]);
        sum->cache.accesses +=
            costs_value(costs, row, metrics[READS]) + costs_value(costs, row, metrics[WRITES]);
        sum->cache.misses += costs_value(costs, row, metrics[READ_MISSES]) +
                             costs_value(costs, row, metrics[WRITE_MISSES]);
    }
}

struct hot_loops *hot_loops_create(const struct view *view, const bool *wanted)
{
    struct hot_loops *hot = g_new0(struct hot_loops, 1);
    hot->loops = loops_find(view->profile,
                            (struct loop_options){view->without_inlining, is_own_file, wanted});
    hot->self_costs = g_new0(struct cost, hot->loops->count + 1);
    hot->call_costs = g_new0(struct cost, hot->loops->count + 1);
    hot->owners = id_array_create(hot->loops->count);
    g_autofree uint32_t *frame_loops = sum_costs(hot, view, wanted);
    sum_copies(hot, view->profile);
    sum_other_metrics(hot, view, frame_loops);
    return hot;
}

void hot_loops_destroy(struct hot_loops *hot)
{
    loops_destroy(hot->loops);
    g_free(hot->self_costs);
    g_free(hot->call_costs);
    g_free(hot->owners);
    g_free(hot->list);
    g_free(hot);
}

const struct hot_loop *hot_loop_at(const struct hot_loops *hot, const struct location *location)
{
    uint32_t loop = loops_at(hot->loops, location->module, location->address);
    return loop == NO_ID || hot->owners[loop] == NO_ID ? NULL : &hot->list[hot->owners[loop]];
}
