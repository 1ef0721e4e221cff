#include "cli/record/binaries.h"

#include <fcntl.h>
#include <glib.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

#include "symbols/held_files.h"

/* Half of the limit stays free for the watcher's own work and for the summary. */
static bool has_descriptors_to_spare(void)
{
    int lowest_free = open("/", O_PATH | O_CLOEXEC);
    return lowest_free >= 0 && close(lowest_free) == 0 && lowest_free < sysconf(_SC_OPEN_MAX) / 2;
}

static bool is_systems(const char *path)
{
    return g_str_has_prefix(path, "/usr/lib") || g_str_has_prefix(path, "/usr/bin/") ||
           g_str_has_prefix(path, "/lib/") || g_str_has_prefix(path, "/lib64/");
}

void hold_binaries_of(int pid)
{
    /* Each is an offset, device, inode and path. It spares the file server a second look. */
    static GHashTable *seen;
    if (!seen)
        seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree char *maps_path = g_strdup_printf("/proc/%d/maps", pid);
    g_autofree char *maps = NULL;
    if (!g_file_get_contents(maps_path, &maps, NULL, NULL))
        return;
    char *rest = NULL;
    for (char *line = strtok_r(maps, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        const char *code = strstr(line, " r-xp ");
        const char *path = strchr(line, '/');
        if (code && path && !is_systems(path) && g_hash_table_add(seen, g_strdup(code)) &&
            has_descriptors_to_spare())
            symbols_hold_file(path);
    }
}
