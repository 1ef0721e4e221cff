#include "cli/reading/newest.h"

#include <sys/stat.h>

#include "formats/input.h"
#include "support/error.h"

/* A folder's own time changes when names are saved in it, but its launch file's does not. */
static int64_t time_made(const char *name)
{
    g_autofree char *launch = g_build_filename(name, RECORDING_LAUNCH_FILE, NULL);
    struct stat status;
    if (stat(launch, &status) != 0 && stat(name, &status) != 0)
        return -1;
    return status.st_mtim.tv_sec * 1000000000 + status.st_mtim.tv_nsec;
}

/* A program built with -pg writes gmon.out as it exits, which must not hide the run's profile. */
static bool is_better(const char *name, int64_t time, const char *best, int64_t best_time)
{
    if (!best)
        return true;
    bool name_is_gmon = g_str_has_prefix(name, "gmon"),
         best_is_gmon = g_str_has_prefix(best, "gmon");
    return name_is_gmon != best_is_gmon ? best_is_gmon : time > best_time;
}

char *newest_profile(GError **error)
{
    g_autoptr(GDir) entries = g_dir_open(".", 0, error);
    if (!entries)
        return NULL;
    char *newest = NULL;
    int64_t newest_time = 0;
    for (const char *name; (name = g_dir_read_name(entries));) {
        int64_t time = time_made(name);
        if (is_better(name, time, newest, newest_time) && is_profile(name)) {
            g_free(newest);
            newest = g_strdup(name);
            newest_time = time;
        }
    }
    if (!newest)
        g_set_error(error, SONDE_ERROR, ERROR_FAILURE,
                    "there is no profile in this folder.\nName one, or make one with: sonde record "
                    "PROGRAM");
    return newest;
}
