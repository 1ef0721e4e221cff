#include "cli/record/relay_launch.h"

#include <string.h>
#include <unistd.h>

#include "cli/record/forwarding.h"
#include "profile/loading/load.h"
#include "recording/relay.h"
#include "support/error.h"

#define COMMAND_FILE ".relay"

bool relay_prepare(struct launch_plan *plan, GError **error)
{
    g_autofree char *library = find_engine(RELAY_LIBRARY, error);
    if (!library)
        return false;
    if (strchr(library, ':'))
        return fail(error,
                    "the dynamic linker cannot load %s, because of its colon.\n"
                    "Move sonde to a path without one.",
                    library);
    const char *others = g_environ_getenv(plan->environment, "LD_AUDIT");
    g_autofree char *list = g_strjoin(":", library, others, NULL);
    launch_plan_set(plan, "LD_AUDIT", list);
    return true;
}

/* This process's own command line, with a full path and without the program's `word_count` words.
 */
static GString *own_command(unsigned word_count, GError **error)
{
    g_autofree char *executable = g_file_read_link("/proc/self/exe", error);
    g_autofree char *words = NULL;
    size_t size;
    if (!executable || !g_file_get_contents("/proc/self/cmdline", &words, &size, error))
        return NULL;
    for (; word_count > 0; word_count--)
        size = (size_t)((char *)memrchr(words, '\0', size - 1) + 1 - words);
    size_t name_length = strlen(words);
    return g_string_append_len(g_string_new(executable), words + name_length,
                               (gssize)(size - name_length));
}

bool relay_direct(struct launch_plan *plan, const char *profile, GError **error)
{
    g_autofree char *path = g_build_filename(profile, COMMAND_FILE, NULL);
    g_autoptr(GString) command = own_command(g_strv_length(plan->arguments), error);
    if (!command || !g_file_set_contents(path, command->str, (gssize)command->len, error))
        return false;
    launch_plan_set(plan, RELAY_VARIABLE, path);
    forward_to_other_hosts(plan, "LD_AUDIT");
    forward_to_other_hosts(plan, RELAY_VARIABLE);
    return true;
}

bool relay_finish(const char *profile, GError **error)
{
    g_autofree char *path = g_build_filename(profile, COMMAND_FILE, NULL);
    unlink(path);
    g_autoptr(GPtrArray) files = profile_list_process_files(profile, error);
    return files && (files->len > 0 ||
                     fail(error, "no rank was recorded. None started, or they are statically "
                                 "linked or cannot reach the profile's folder.\n"
                                 "If they ran, put sonde last: mpirun sonde record PROGRAM"));
}

char *relay_arrive(struct launch_plan *plan)
{
    const char *path = g_getenv(RELAYED_VARIABLE);
    if (!path)
        return NULL;
    const char *audit = g_getenv("LD_AUDIT");
    const char *others = audit ? strchr(audit, ':') : NULL;
    launch_plan_set(plan, "LD_AUDIT", others ? others + 1 : NULL);
    launch_plan_set(plan, RELAYED_VARIABLE, NULL);
    return g_path_get_dirname(path);
}
