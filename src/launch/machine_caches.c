#include "launch/machine_caches.h"

#include <glib.h>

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
                                   cache_number(processor, index, "shared_cpu_list")};
    }
    return caches;
}
