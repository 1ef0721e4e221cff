#include <math.h>

#include "analysis/summing/pooling.h"
#include "base/scramble.h"
#include "support/array.h"

static void add_thread_calls(struct summary_thread *thread, const struct mpi_cost *cost)
{
    thread->calls += cost->calls;
    thread->bytes_sent += cost->bytes_sent;
    thread->bytes_received += cost->bytes_received;
    thread->time_with_partners += mpi_cost_has_partners(cost) ? cost->time : 0;
}

/* Returns the pool's site for each of the profile's. */
static uint32_t *sum_sites(struct pooling *pooling, const struct mpi_data *data)
{
    struct mpi_data *sums = pooling->sums.mpi = g_new(struct mpi_data, 1);
    *sums = (struct mpi_data){.library = data->library, .lacks_contexts = data->lacks_contexts};
    profile_edit_summary(pooling->profile)->has_open_calls |= data->presences.thread_count > 0;
    uint32_t *sites = id_array_create(data->cost_count);
    struct id_map ids = {0};
    for (uint32_t id = 0; id < data->cost_count; id++) {
        struct mpi_cost cost = data->costs[id];
        if (is_fresh(pooling, cost.thread))
            add_thread_calls(edit_summary_thread(pooling->profile, cost.thread), &cost);
        cost.thread = pooling->pools[cost.thread];
        if (cost.thread == NO_ID)
            continue;
        uint32_t caller = key_of(pooling, 2 * cost.thread + cost.is_in_region, text_key(cost.call));
        sites[id] = id_map_intern(&ids, id_pair(caller, cost.node), sums->cost_count);
        if (sites[id] == sums->cost_count) {
            array_append(sums->costs, sums->cost_count, cost);
            continue;
        }
        struct mpi_cost *sum = &sums->costs[sites[id]];
        sum->calls += cost.calls;
        sum->time += cost.time;
        sum->bytes_sent += cost.bytes_sent;
        sum->bytes_received += cost.bytes_received;
    }
    id_map_deinit(&ids);
    for (uint32_t id = 0; id < data->span_count; id++) {
        if (pooling->pools[data->spans[id].main_thread] != NO_ID)
            array_append(sums->spans, sums->span_count, data->spans[id]);
    }
    return sites;
}

/* Ranks' clocks tick at different rates, so a pool's ticks are nanoseconds. */
static void sum_gaps(struct pooling *pooling, const struct wait_data *data, const uint32_t *sites)
{
    const struct profile *profile = pooling->profile;
    const struct mpi_cost *costs = profile_mpi(profile)->costs;
    struct wait_data *sums = pooling->sums.waits;
    struct id_map ids = {0};
    for (uint32_t index = 0; index < data->gap_count; index++) {
        struct gap_row gap = data->gaps[index];
        uint32_t process = profile->threads[costs[gap.site].thread].process;
        gap.site = sites[gap.site];
        if (gap.site == NO_ID)
            continue;
        if (gap.node == NO_ID)
            gap.whole_time = (uint64_t)fmin((double)gap.whole_time * sums->clocks[process].tick,
                                            (double)INT64_MAX);
        uint64_t key = id_pair(gap.site * LENGTH_CLASSES + gap.length_class, gap.node);
        uint32_t id = id_map_intern(&ids, key, sums->gap_count);
        if (id == sums->gap_count) {
            array_append(sums->gaps, sums->gap_count, gap);
        } else {
            sums->gaps[id].whole_time += gap.whole_time;
            sums->gaps[id].whole_count += gap.whole_count;
        }
    }
    id_map_deinit(&ids);
}

/* Gaps times stacks would outgrow all else. So light rows are kept by lot, and stand for the rest.
 * A gap's total serves only to find its sleep, so it goes if that is slight. */
static void thin_gaps(struct wait_data *sums)
{
    enum {
        GAP_LIMIT = 1 << 15
    };
    if (sums->gap_count <= GAP_LIMIT)
        return;
    uint64_t quantum = 1;
    for (uint32_t id = 0; id < sums->gap_count; id++)
        quantum +=
            sums->gaps[id].node == NO_ID ? sums->gaps[id].whole_count : sums->gaps[id].whole_time;
    quantum = quantum / GAP_LIMIT + 1;
    uint32_t count = 0;
    for (uint32_t id = 0; id < sums->gap_count; id++) {
        struct gap_row gap = sums->gaps[id];
        if (gap.node == NO_ID ? gap.whole_count < quantum
                              : gap.whole_time <= scramble(id + gap.whole_time) % quantum)
            continue;
        gap.whole_time = gap.node == NO_ID ? gap.whole_time : MAX(gap.whole_time, quantum);
        sums->gaps[count++] = gap;
    }
    sums->gap_count = count;
}

static void sum_waits(struct pooling *pooling, const struct wait_data *data, const uint32_t *sites)
{
    const struct profile *profile = pooling->profile;
    struct wait_data *sums = pooling->sums.waits = g_new0(struct wait_data, 1);
    sums->thinning = data->thinning;
    for (uint32_t id = 0; id < profile->process_count; id++) {
        struct tick_clock clock = {.tick = process_role(profile, id) == ROLE_POOL};
        array_append(sums->clocks, sums->clock_count,
                     id < data->clock_count && clock.tick == 0 ? data->clocks[id] : clock);
    }
    for (uint32_t index = 0; index < data->operation_count; index++) {
        struct kept_operation kept = data->operations[index];
        struct operation *operation = &kept.operation;
        operation->site = sites[operation->site];
        for (int each = 0; each < operation->past_count; each++)
            operation->past[each].site = sites[operation->past[each].site];
        if (operation->site != NO_ID)
            array_append(sums->operations, sums->operation_count, kept);
    }
    sum_gaps(pooling, data, sites);
    thin_gaps(sums);
}

void sum_mpi(struct pooling *pooling, const struct mpi_data *data)
{
    g_autofree uint32_t *sites = sum_sites(pooling, data);
    if (profile_waits(pooling->profile))
        sum_waits(pooling, profile_waits(pooling->profile), sites);
}
