#include <string.h>

#include "cli/summary/parts.h"
#include "profile/loading/load_io.h"
#include "profile/loading/load_locks.h"
#include "profile/loading/load_memory.h"
#include "support/shell.h"
#include "support/short_names.h"

static uint64_t metric_total(const struct view *view, const char *name)
{
    struct measure measure;
    if (!measure_find(&measure, view->profile, name, NULL))
        return 0;
    return view_measure_total(view, &measure).amount;
}

static char *command_about(const char *command, const struct function *function)
{
    g_autofree char *bare = bare_function_name(function->name);
    g_autofree char *word = shell_word(bare);
    return g_strdup_printf("%s %s", command, word);
}

static bool has_namesake(const struct profile *profile, const struct function *function)
{
    g_autofree char *bare = bare_function_name(function->name);
    for (uint32_t id = 0; strcmp(bare, function->name) != 0 && id < profile->function_count; id++) {
        const char *name = profile->functions[id].name;
        g_autofree char *other =
            name != function->name && strstr(name, strrchr(bare, ':') ? strrchr(bare, ':') : bare)
                ? bare_function_name(name)
                : NULL;
        if (g_strcmp0(other, bare) == 0)
            return true;
    }
    return false;
}

static char *choose_command(const struct summary *summary, uint32_t hottest_id)
{
    const struct run_facts *facts = &summary->facts;
    const struct view *view = summary->view;
    const struct profile *profile = view->profile;
    if (profile_has_heap(profile))
        return g_strdup("memory");
    if (profile_io(profile))
        return g_strdup("io");
    if (profile_locks(profile))
        return g_strdup("locks");
    if (profile_find_metric(profile, "D1wb") != NO_ID)
        return g_strdup("roofline SAMPLED");
    if (summary->has_mpi_calls)
        return g_strdup("mpi");
    if (summary->has_idle_threads)
        return g_strdup("openmp");
    if (summary->has_advice)
        return g_strdup("advise");
    if (view->measure.is_sampled && metric_total(view, "cpu") < facts->elapsed / 2)
        return g_strdup("tree --metric wall");
    const struct function *hottest = hottest_id == NO_ID ? NULL : &profile->functions[hottest_id];
    if (!hottest || (hottest->flags & (FUNCTION_MARKER | FUNCTION_NAMELESS)) ||
        has_namesake(profile, hottest))
        return g_strdup("tree");
    bool has_source = hottest->file != NO_ID &&
                      g_file_test(profile->files[hottest->file].path, G_FILE_TEST_IS_REGULAR);
    return command_about(has_source ? "annotate" : "callers", hottest);
}

char *next_command(const struct summary *summary, uint32_t hottest, const char *path)
{
    g_autofree char *command = choose_command(summary, hottest);
    g_autofree char *word = shell_word(path);
    return g_strdup_printf("sonde %s %s", command, word);
}
