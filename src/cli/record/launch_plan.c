#include "cli/record/launch_plan.h"

#include "support/error.h"

void launch_plan_init(struct launch_plan *plan, const char *file, char *const *arguments)
{
    *plan = (struct launch_plan){g_strdup(file), g_strdupv((char **)arguments), g_get_environ()};
}

void launch_plan_deinit(struct launch_plan *plan)
{
    g_free(plan->file);
    g_strfreev(plan->arguments);
    g_strfreev(plan->environment);
}

void launch_plan_set(struct launch_plan *plan, const char *name, const char *value)
{
    plan->environment = value ? g_environ_setenv(plan->environment, name, value, true)
                              : g_environ_unsetenv(plan->environment, name);
}

char *find_engine(const char *name, GError **error)
{
    g_autofree char *executable = g_file_read_link("/proc/self/exe", error);
    if (!executable)
        return NULL;
    g_autofree char *bin = g_path_get_dirname(executable);
    g_autofree char *prefix = g_path_get_dirname(bin);
    g_autofree char *path = g_build_filename(prefix, "lib", "sonde", name, NULL);
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return g_steal_pointer(&path);
    (void)fail(
        error,
        "%s is missing.\nKeep bin/ and lib/ together when moving sonde, or install it again.",
        path);
    return NULL;
}
