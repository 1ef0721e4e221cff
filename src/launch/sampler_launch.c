#include "launch/sampler_launch.h"

#include <inttypes.h>
#include <string.h>

#include "launch/events.h"
#include "launch/program.h"
#include "recording/sampler_protocol.h"
#include "support/error.h"

static bool preload_sampler(struct launch_plan *plan, GError **error)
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
    const char *entry = has_space ? SAMPLER_LIBRARY : library;
    launch_plan_put_first(plan, "LD_PRELOAD", entry);
    launch_plan_set(plan, VARIABLE_PRELOAD, entry);
    if (has_space)
        launch_plan_put_first(plan, "LD_LIBRARY_PATH", folder);
    launch_plan_set(plan, VARIABLE_LIBRARY_PATH, has_space ? folder : NULL);
    return true;
}

bool sampler_launch_prepare(struct launch_plan *plan, uint64_t rate, const char *event,
                            GError **error)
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
    return preload_sampler(plan, error);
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
