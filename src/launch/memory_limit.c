#include "launch/memory_limit.h"

#include <glib.h>
#include <string.h>
#include <unistd.h>

/* Cuts `group` short on the way up. A file that says "max" sets no limit. */
static uint64_t least_limit(uint64_t limit, const char *root, char *group, const char *name)
{
    for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
        *end = '\0';
        g_autofree char *path = g_build_filename(root, group, name, NULL);
        g_autofree char *text = NULL;
        if (g_file_get_contents(path, &text, NULL, NULL) && g_ascii_isdigit(*text))
            limit = MIN(limit, g_ascii_strtoull(text, NULL, 10));
    }
    return limit;
}

uint64_t memory_limit(void)
{
    uint64_t limit = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    g_autofree char *text = NULL;
    if (!g_file_get_contents("/proc/self/cgroup", &text, NULL, NULL))
        return limit;
    g_auto(GStrv) lines = g_strsplit(text, "\n", 0);
    for (char **line = lines; *line; line++) {
        /* The hierarchy's number, its controllers (none in version 2), and the group. */
        g_auto(GStrv) fields = g_strsplit(*line, ":", 3);
        if (g_strv_length(fields) == 3 && !*fields[1])
            limit = least_limit(limit, "/sys/fs/cgroup", fields[2], "memory.max");
        else if (g_strv_length(fields) == 3 && strstr(fields[1], "memory"))
            limit = least_limit(limit, "/sys/fs/cgroup/memory", fields[2], "memory.limit_in_bytes");
    }
    return limit;
}
