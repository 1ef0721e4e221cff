#include "analysis/summing/pooling.h"
#include "support/array.h"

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

void sum_openmp(struct pooling *pooling, const struct openmp_data *data)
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
