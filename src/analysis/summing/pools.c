#include "analysis/summing/pools.h"

#include "analysis/summing/pooling.h"
#include "analysis/view/helper_threads.h"
#include "support/array.h"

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
    if (profile_mpi(profile))
        sum_mpi(&pooling, profile_mpi(profile));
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
