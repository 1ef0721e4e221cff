#include "analysis/summing/pools.h"

#include <math.h>

#include "analysis/view/helper_threads.h"
#include "base/scramble.h"
#include "support/array.h"

struct pooling {
    struct profile *profile;
    uint32_t *pools;         /* By thread: the one that gets its costs, or NO_ID if it is kept. */
    uint32_t *process_pools; /* Likewise by process. */
    bool *is_fresh;          /* By process: it has just been summed. */
    struct id_map keys;
    struct sums sums;
};

/* Folds the parts of a long key into one id. */
static uint32_t key_of(struct pooling *pooling, uint32_t first, uint32_t second)
{
    return id_map_intern(&pooling->keys, id_pair(first, second), pooling->keys.count);
}

static uint32_t text_key(const char *text)
{
    return g_quark_from_string(text);
}

static uint32_t add_pool(struct profile *profile, struct process member)
{
    /* As if it had run exec, it is not counted as a process, and has not failed. */
    struct process pool = {.architecture = member.architecture,
                           .executable = member.executable,
                           .rank = NO_ID,
                           .job = member.rank == NO_ID ? member.job : MAX(member.job, 1),
                           .vector_bits = member.vector_bits,
                           .start = member.start,
                           .ending = ENDING_EXEC};
    uint32_t id = profile_add_process(profile, pool);
    set_process_role(profile, id, ROLE_POOL);
    return id;
}

static void assign_processes(struct pooling *pooling)
{
    struct profile *profile = pooling->profile;
    uint32_t count = profile->process_count;
    pooling->process_pools = id_array_create(count);
    struct id_map ids = {0};
    for (uint32_t id = 0; id < count; id++) {
        struct process process = profile->processes[id];
        if (process_role(profile, id) == ROLE_KEPT)
            continue;
        uint64_t key = id_pair(text_key(process.executable), process.rank != NO_ID || process.job);
        pooling->process_pools[id] = id_map_intern(&ids, key, profile->process_count);
        if (pooling->process_pools[id] == profile->process_count)
            add_pool(profile, process);
    }
    id_map_deinit(&ids);
}

static void assign_threads(struct pooling *pooling, const bool *is_helper)
{
    struct profile *profile = pooling->profile;
    uint32_t count = profile->thread_count;
    pooling->pools = id_array_create(count);
    struct id_map ids = {0};
    for (uint32_t id = 0; id < count; id++) {
        struct thread thread = profile->threads[id];
        uint32_t process = pooling->process_pools[thread.process];
        if (process == NO_ID)
            continue;
        bool helps = is_helper && is_helper[id];
        uint32_t pool = pooling->pools[id] =
            id_map_intern(&ids, id_pair(2 * process + helps, thread.number), profile->thread_count);
        if (pool == profile->thread_count)
            profile_add_thread(profile, (struct thread){.process = process,
                                                        .number = thread.number,
                                                        .name = thread.name,
                                                        .start = thread.start});
        edit_summary_thread(profile, pool)->is_helper = helps;
        edit_summary_thread(profile, pool)->members += thread_role(profile, id) == ROLE_SUMMED;
        struct summary_thread *own = edit_summary_thread(profile, id);
        own->pool = pool;
        own->members = 0;
        own->is_helper = helps;
    }
    id_map_deinit(&ids);
}

static bool is_fresh(const struct pooling *pooling, uint32_t thread)
{
    return pooling->is_fresh[pooling->profile->threads[thread].process];
}

static void add_row(struct costs *sums, size_t sum, const struct costs *costs, size_t row,
                    uint32_t metric_count)
{
    sums->tallies[sum] += costs->tallies[row];
    for (uint32_t metric = 0; metric < metric_count; metric++)
        costs_add(sums, sum, metric, costs_value(costs, row, metric));
    costs_add(sums, sum, KERNEL_COLUMN, costs_value(costs, row, KERNEL_COLUMN));
}

/* Rows are joined only if they have the same columns, as running and sleeping must stay apart. */
static void sum_costs(struct pooling *pooling)
{
    const struct costs *costs = &pooling->profile->stack_costs;
    struct costs *sums = pooling->sums.costs = g_new0(struct costs, 1);
    struct costs *totals = &profile_edit_summary(pooling->profile)->totals;
    uint32_t metric_count = pooling->profile->metric_count;
    struct id_map shapes = {0}, sum_ids = {0}, total_ids = {0};
    for (size_t row = 0; row < costs->count; row++) {
        uint32_t thread = costs->threads[row], pool = pooling->pools[thread];
        if (pool == NO_ID)
            continue;
        uint64_t columns = 0;
        for (uint32_t metric = 0; metric < metric_count; metric++)
            columns = 2 * columns + (costs_value(costs, row, metric) > 0);
        uint32_t shape = id_map_intern(&shapes, columns, shapes.count);
        uint64_t key = id_pair(key_of(pooling, pool, shape), costs->items[row]);
        size_t sum = id_map_intern(&sum_ids, key, (uint32_t)sums->count);
        if (sum == sums->count)
            costs_add_row(sums, costs->items[row], pool, 0);
        add_row(sums, sum, costs, row, metric_count);
        if (!is_fresh(pooling, thread))
            continue;
        size_t total = id_map_intern(&total_ids, id_pair(thread, shape), (uint32_t)totals->count);
        if (total == totals->count)
            costs_add_row(totals, 0, thread, 0);
        add_row(totals, total, costs, row, metric_count);
    }
    id_map_deinit(&shapes);
    id_map_deinit(&sum_ids);
    id_map_deinit(&total_ids);
}

static void sum_squares(struct pooling *pooling)
{
    const struct profile *profile = pooling->profile;
    struct sums *sums = &pooling->sums;
    struct id_map ids = {0};
    for (uint32_t index = 0; index < profile->weight_squares_count; index++) {
        struct weight_squares each = profile->weight_squares[index];
        uint32_t pool = pooling->pools[each.thread];
        if (pool == NO_ID)
            continue;
        uint32_t id = id_map_intern(&ids, id_pair(pool, each.metric), sums->square_count);
        if (id == sums->square_count)
            array_append(sums->squares, sums->square_count,
                         (struct weight_squares){pool, each.metric, 0});
        sums->squares[id].sum += each.sum;
    }
    id_map_deinit(&ids);
}

static void add_thread_calls(struct summary_thread *thread, const struct mpi_cost *cost)
{
    thread->calls += cost->calls;
    thread->bytes_sent += cost->bytes_sent;
    thread->bytes_received += cost->bytes_received;
    thread->time_with_partners += mpi_kind_has_partners(cost->kind) ? cost->time : 0;
}

/* Returns the pool's site for each of the profile's. */
static uint32_t *sum_mpi(struct pooling *pooling, const struct mpi_data *data)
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

static uint32_t *sum_openmp_sites(struct pooling *pooling, const struct openmp_data *data)
{
    struct openmp_data *sums = pooling->sums.openmp;
    uint32_t *sites = id_array_create(data->site_count);
    struct id_map ids = {0};
    for (uint32_t id = 0; id < data->site_count; id++) {
        struct openmp_site site = data->sites[id];
        site.process = pooling->process_pools[site.process];
        if (site.process == NO_ID)
            continue;
        uint32_t kind = key_of(pooling, site.process, 2 * site.kind + !site.amounts.outer_width);
        uint64_t key = id_pair(key_of(pooling, kind, site.call), site.node);
        sites[id] = id_map_intern(&ids, key, sums->site_count);
        if (sites[id] == sums->site_count) {
            array_append(sums->sites, sums->site_count, site);
            continue;
        }
        struct openmp_amounts *sum = &sums->sites[sites[id]].amounts;
        sum->count += site.amounts.count;
        sum->wait += site.amounts.wait;
        sum->overhead += site.amounts.overhead;
        sum->elapsed += site.amounts.elapsed;
        sum->threads = MAX(sum->threads, site.amounts.threads);
        sum->outer_width = MAX(sum->outer_width, site.amounts.outer_width);
    }
    id_map_deinit(&ids);
    return sites;
}

/* A pool is listed too, without any time, to say which of its threads fork. */
static void list_openmp_processes(struct pooling *pooling, const struct openmp_data *data)
{
    struct openmp_data *sums = pooling->sums.openmp;
    g_autofree bool *is_listed = g_new0(bool, pooling->profile->thread_count);
    for (uint32_t id = 0; id < data->process_count; id++) {
        struct openmp_process process = data->processes[id];
        if (process_role(pooling->profile, process.process) != ROLE_SUMMED)
            continue;
        array_append(sums->processes, sums->process_count, process);
        struct openmp_process pool = {.process = pooling->process_pools[process.process],
                                      .forker = pooling->pools[process.forker]};
        if (!is_listed[pool.forker])
            array_append(sums->processes, sums->process_count, pool);
        is_listed[pool.forker] = true;
    }
}

static void sum_openmp(struct pooling *pooling, const struct openmp_data *data)
{
    struct openmp_data *sums = pooling->sums.openmp = g_new(struct openmp_data, 1);
    *sums = (struct openmp_data){.has_untimed_regions = data->has_untimed_regions,
                                 .lacks_contexts = data->lacks_contexts};
    list_openmp_processes(pooling, data);
    g_autofree uint32_t *sites = sum_openmp_sites(pooling, data);
    struct id_map ids = {0};
    for (uint32_t index = 0; index < data->lateness_count; index++) {
        struct openmp_lateness row = data->lateness[index];
        row.site = sites[row.site];
        if (row.site == NO_ID)
            continue;
        uint32_t id = id_map_intern(&ids, id_pair(row.site, row.node), sums->lateness_count);
        if (id == sums->lateness_count) {
            array_append(sums->lateness, sums->lateness_count, row);
            continue;
        }
        sums->lateness[id].last_time += row.last_time;
        sums->lateness[id].mean_time += row.mean_time;
        sums->lateness[id].variance += row.variance;
    }
    id_map_deinit(&ids);
}

static bool *mark_summed(struct profile *profile, const bool *is_file_kept)
{
    const struct job_summary *summary = profile_summary(profile);
    /* With room for the pools. */
    bool *is_fresh = g_new0(bool, 2 * (size_t)profile->process_count + 1);
    for (uint32_t index = 0; index < summary->file_count; index++) {
        const struct source_process_file *file = &summary->files[index];
        for (uint32_t id = file->first_process; !is_file_kept[index] && id < file->end_process;
             id++) {
            set_process_role(profile, id, ROLE_SUMMED);
            is_fresh[id] = true;
        }
    }
    return is_fresh;
}

struct sums sums_create(struct profile *profile, const bool *is_file_kept)
{
    g_autofree bool *is_helper = find_helper_threads(profile);
    struct pooling pooling = {profile, .is_fresh = mark_summed(profile, is_file_kept)};
    assign_processes(&pooling);
    assign_threads(&pooling, is_helper);
    sum_costs(&pooling);
    sum_squares(&pooling);
    g_autofree uint32_t *sites =
        profile_mpi(profile) ? sum_mpi(&pooling, profile_mpi(profile)) : NULL;
    if (sites && profile_waits(profile))
        sum_waits(&pooling, profile_waits(profile), sites);
    if (profile_openmp(profile))
        sum_openmp(&pooling, profile_openmp(profile));
    g_free(pooling.pools);
    g_free(pooling.process_pools);
    g_free(pooling.is_fresh);
    id_map_deinit(&pooling.keys);
    return pooling.sums;
}

void sums_deinit(struct sums *sums)
{
    struct mpi_data mpi = sums->mpi ? *sums->mpi : (struct mpi_data){0};
    struct wait_data waits = sums->waits ? *sums->waits : (struct wait_data){0};
    struct openmp_data openmp = sums->openmp ? *sums->openmp : (struct openmp_data){0};
    costs_deinit(sums->costs);
    void *arrays[] = {mpi.costs,    mpi.spans,        waits.operations, waits.gaps,    waits.clocks,
                      openmp.sites, openmp.processes, openmp.lateness,  sums->squares, sums->costs,
                      sums->mpi,    sums->waits,      sums->openmp};
    for (size_t index = 0; index < G_N_ELEMENTS(arrays); index++)
        g_free(arrays[index]);
}
