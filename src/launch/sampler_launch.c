#include "launch/sampler_launch.h"

#include <inttypes.h>
#include <string.h>

#include "launch/events.h"
#include "launch/program.h"
#include "support/error.h"

#define NAME_OF(name) #name,

const char *const hook_library_names[HOOK_LIBRARY_COUNT] = {HOOK_LIBRARIES(NAME_OF)};

/* Adds the libraries that were asked for to `entry`, by name alone if `has_space`. */
static bool add_hook_libraries(GString *entry, unsigned hooks, bool has_space, GError **error)
{
    for (unsigned index = 0; index < HOOK_LIBRARY_COUNT; index++) {
        if (!(hooks >> index & 1))
            continue;
        g_autofree char *name = g_strdup_printf("libsonde-%s.so", hook_library_names[index]);
        g_autofree char *library = find_engine(name, error);
        if (!library)
            return false;
        g_string_append_printf(entry, ":%s", has_space ? name : library);
    }
    return true;
}

static bool preload_sampler(struct launch_plan *plan, unsigned hooks, GError **error)
{
    g_autofree char *library = find_engine(SAMPLER_LIBRARY, error);
    if (!library)
        return false;
    g_autofree char *folder = g_path_get_dirname(library);
    if (strpbrk(folder, ":;"))
        return fail(error,
                    "the dynamic linker cannot load from %s, because of its colon or semicolon.\n"
                    "Move sonde to a path without one.",
                    folder);
    /* LD_PRELOAD is split at spaces, and LD_LIBRARY_PATH is not. */
    bool has_space = strchr(library, ' ');
    g_autoptr(GString) entry = g_string_new(has_space ? SAMPLER_LIBRARY : library);
    if (!add_hook_libraries(entry, hooks, has_space, error))
        return false;
    launch_plan_put_first(plan, "LD_PRELOAD", entry->str);
    launch_plan_set(plan, VARIABLE_PRELOAD, entry->str);
    if (has_space)
        launch_plan_put_first(plan, "LD_LIBRARY_PATH", folder);
    launch_plan_set(plan, VARIABLE_LIBRARY_PATH, has_space ? folder : NULL);
    return true;
}

bool sampler_launch_prepare(struct launch_plan *plan, uint64_t rate, const char *event,
                            unsigned hooks, GError **error)
{
    if (!program_check_samplable(plan->arguments[0], plan->file, error))
        return false;
    g_autofree char *setting = event ? event_setting(event, rate ?: FIRST_RATE, error) : NULL;
    if (event && !setting)
        return false;
    g_autofree char *rate_text = g_strdup_printf("%" PRIu64, rate);
    launch_plan_set(plan, VARIABLE_RATE, rate_text);
    launch_plan_set(plan, VARIABLE_EVENT, setting);
    events_warm_up();
    return preload_sampler(plan, hooks, error);
}

void sampler_launch_direct(struct launch_plan *plan, const struct directions *directions,
                           const char *watcher)
{
    g_autofree char *origin = g_strdup_printf("%" PRIu64, directions->origin);
    g_autofree char *duration = g_strdup_printf("%" PRIu64, directions->duration);
    launch_plan_set(plan, VARIABLE_PROFILE, directions->profile);
    launch_plan_set(plan, VARIABLE_WATCHER, watcher);
    launch_plan_set(plan, VARIABLE_KEEPER, directions->keeper);
    launch_plan_set(plan, VARIABLE_PHASE_FINDER, directions->phase_finder);
    launch_plan_set(plan, VARIABLE_ORIGIN, origin);
    launch_plan_set(plan, VARIABLE_DURATION, directions->duration ? duration : NULL);
}

void sampler_launch_withdraw(struct launch_plan *plan)
{
    launch_plan_take_out(plan, "LD_PRELOAD", g_getenv(VARIABLE_PRELOAD));
    launch_plan_take_out(plan, "LD_LIBRARY_PATH", g_getenv(VARIABLE_LIBRARY_PATH));
}
