#include "launch/launch_plan.h"

#include <stdlib.h>
#include <string.h>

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

void launch_plan_put_first(struct launch_plan *plan, const char *list, const char *entry)
{
    const char *rest = g_environ_getenv(plan->environment, list);
    if (rest && strstr(rest, entry))
        return;
    g_autofree char *value = g_strjoin(":", entry, rest && *rest ? rest : NULL, NULL);
    launch_plan_set(plan, list, value);
}

void launch_plan_take_out(struct launch_plan *plan, const char *list, const char *entry)
{
    const char *value = g_environ_getenv(plan->environment, list);
    if (!value || !entry)
        return;
    g_auto(GStrv) entries = g_strsplit(value, ":", 0);
    g_auto(GStrv) unwanted = g_strsplit(entry, ":", 0);
    g_autoptr(GString) rest = g_string_new(NULL);
    for (char **other = entries; *other; other++) {
        if (!g_strv_contains((const char *const *)unwanted, *other))
            g_string_append_printf(rest, ":%s", *other);
    }
    launch_plan_set(plan, list, rest->len > 0 ? rest->str + 1 : NULL);
}

void launch_plan_insert(struct launch_plan *plan, unsigned index, const char *argument)
{
    unsigned count = g_strv_length(plan->arguments) + 1;
    plan->arguments = g_renew(char *, plan->arguments, count + 1);
    memmove(plan->arguments + index + 1, plan->arguments + index, (count - index) * sizeof(char *));
    plan->arguments[index] = g_strdup(argument);
}

static char *engine_folder(const char *sonde)
{
    g_autofree char *bin = g_path_get_dirname(sonde);
    g_autofree char *prefix = g_path_get_dirname(bin);
    return g_build_filename(prefix, "lib", "sonde", NULL);
}

static bool is_this_program(const char *path)
{
    g_autofree char *own = NULL, *other = NULL;
    size_t own_size, other_size;
    return g_file_get_contents("/proc/self/exe", &own, &own_size, NULL) &&
           g_file_get_contents(path, &other, &other_size, NULL) && own_size == other_size &&
           memcmp(own, other, own_size) == 0;
}

/* Some launchers run a copy of the executable. The original is then usually in PATH. */
char *find_sonde(void)
{
    g_autofree char *running = g_file_read_link("/proc/self/exe", NULL) ?: g_strdup("sonde");
    g_autofree char *engines = engine_folder(running);
    if (g_file_test(engines, G_FILE_TEST_IS_DIR))
        return g_steal_pointer(&running);
    g_autofree char *found = g_find_program_in_path("sonde");
    return found && is_this_program(found) ? realpath(found, NULL) : g_steal_pointer(&running);
}

char *find_engine(const char *name, GError **error)
{
    g_autofree char *sonde = find_sonde();
    g_autofree char *folder = engine_folder(sonde);
    g_autofree char *path = g_build_filename(folder, name, NULL);
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return g_steal_pointer(&path);
    (void)fail(error,
               "%s is missing.\nKeep bin/ and lib/ together when moving sonde. If a launcher "
               "copied it, put sonde in PATH, or use mpiexec --no-transfer, aprun -b, or srun "
               "without --bcast.",
               path);
    return NULL;
}
