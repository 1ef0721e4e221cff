#include "launch/origin.h"

#include <unistd.h>

#include "profile/loading/load.h"
#include "recording/rank.h"

#define ORIGIN_FILE ".origin"

uint64_t origin_claim(const char *profile)
{
    OWNED(profile) *launch = profile_create();
    g_auto(GStrv) command = NULL;
    if (!profile_load_launch(launch, profile, NULL) || !launch->command ||
        !g_shell_parse_argv(launch->command, NULL, &command, NULL) ||
        !starts_job((const char *const *)command))
        return launch->start;
    g_autofree char *path = g_build_filename(profile, ORIGIN_FILE, NULL);
    g_autofree char *unique = g_uuid_string_random();
    g_autofree char *draft = g_strconcat(path, unique, NULL);
    g_autofree char *now = g_strdup_printf("%" G_GINT64_FORMAT, g_get_real_time() * 1000);
    /* Only the first link succeeds, and its file is whole by then. */
    if (access(path, F_OK) != 0 &&
        g_file_set_contents_full(draft, now, -1, G_FILE_SET_CONTENTS_NONE, 0666, NULL)) {
        G_GNUC_UNUSED int lost = link(draft, path);
        unlink(draft);
    }
    g_autofree char *first = NULL;
    return g_file_get_contents(path, &first, NULL, NULL) ? g_ascii_strtoull(first, NULL, 10)
                                                         : launch->start;
}

void origin_remove(const char *profile)
{
    g_autofree char *path = g_build_filename(profile, ORIGIN_FILE, NULL);
    unlink(path);
}
