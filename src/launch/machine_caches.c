#include "launch/machine_caches.h"

#include <glib.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "recording/rank.h"

/* NULL if the kernel does not say. */
static char *cache_fact(unsigned processor, unsigned index, const char *name)
{
    g_autofree char *path =
        g_strdup_printf("/sys/devices/system/cpu/cpu%u/cache/index%u/%s", processor, index, name);
    char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? g_strchomp(text) : NULL;
}

static uint64_t cache_number(unsigned processor, unsigned index, const char *name)
{
    g_autofree char *text = cache_fact(processor, index, name);
    return text ? g_ascii_strtoull(text, NULL, 10) : 0;
}

static unsigned count_sharers(unsigned processor, unsigned index)
{
    g_autofree char *mask = cache_fact(processor, index, "shared_cpu_map");
    unsigned count = 0;
    for (const char *digit = mask; digit && *digit; digit++)
        count += *digit == ',' ? 0 : (unsigned)__builtin_popcount(g_ascii_xdigit_value(*digit));
    return count;
}

struct machine_caches caches_of_processor(unsigned processor)
{
    struct machine_caches caches = {0};
    for (unsigned index = 0, level; (level = cache_number(processor, index, "level")) > 0;
         index++) {
        g_autofree char *type = cache_fact(processor, index, "type");
        uint64_t sets = cache_number(processor, index, "number_of_sets");
        uint64_t ways = cache_number(processor, index, "ways_of_associativity");
        uint64_t line_size = cache_number(processor, index, "coherency_line_size");
        if (sets == 0 || ways == 0 || line_size < SHORTEST_LINE || line_size & (line_size - 1))
            continue;
        if (level == 3)
            caches.middle = caches.last;
        *(level > 1                      ? &caches.last
          : g_strcmp0(type, "Data") == 0 ? &caches.data
                                         : &caches.instructions) =
            (struct machine_cache){{sets * ways * line_size, ways, line_size},
                                   cache_number(processor, index, "shared_cpu_list"),
                                   count_sharers(processor, index)};
    }
    return caches;
}

static uint64_t number_in_environment(const char *name)
{
    return g_ascii_strtoull(g_getenv(name) ?: "", NULL, 10);
}

static uint64_t ranks_on_host(void)
{
    /* The ranks, and the hosts that they are on if those are several. Launchers come first, as
     * their ranks may inherit a scheduler's variables. */
    static const char *const names[][2] = {{"OMPI_COMM_WORLD_LOCAL_SIZE"},
                                           {"MPI_LOCALNRANKS"},
                                           {"MV2_COMM_WORLD_LOCAL_SIZE"},
                                           {"JSM_NAMESPACE_LOCAL_SIZE"},
                                           {"PALS_LOCAL_SIZE"},
                                           {"FLUX_JOB_SIZE", "FLUX_JOB_NNODES"},
                                           {"SLURM_STEP_NUM_TASKS", "SLURM_STEP_NUM_NODES"}};
    if (!find_rank((const char *const *)environ, NULL, &(struct rank){0}))
        return 1;
    for (size_t index = 0; index < G_N_ELEMENTS(names); index++) {
        uint64_t ranks = number_in_environment(names[index][0]);
        uint64_t hosts = names[index][1] ? number_in_environment(names[index][1]) : 1;
        if (ranks > 0 && hosts > 0)
            return (ranks - 1) / hosts + 1;
    }
    return 1;
}

unsigned ranks_sharing(const struct machine_cache *cache)
{
    uint64_t processors = (uint64_t)get_nprocs(), ranks = MIN(ranks_on_host(), processors);
    return (unsigned)((ranks * MAX(cache->processor_count, 1) - 1) / processors + 1);
}
