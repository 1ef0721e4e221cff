#include "cli/record/run.h"

#include <errno.h>
#include <poll.h>
#include <sys/resource.h>
#include <unistd.h>

#include "cli/output/terminal.h"
#include "cli/reading/page.h"
#include "cli/record/last_steps.h"
#include "launch/child.h"
#include "launch/exact_launch.h"
#include "launch/launch_group.h"
#include "launch/launcher_line.h"
#include "launch/origin.h"
#include "launch/phase_finder.h"
#include "launch/program.h"
#include "launch/relay_launch.h"
#include "launch/sampler_launch.h"
#include "observer/keeper.h"
#include "observer/watcher/watcher.h"
#include "profile/perf_maps.h"
#include "profile/profile.h"

void warn_of_write_failure(const char *profile, int cause)
{
    g_autofree char *message = g_strdup_printf(
        "cannot write to %s: %s. The profile lacks the rest of the run.\n"
        "%s, or choose another place with -o.",
        profile, g_strerror(cause), cause == EFBIG ? "Raise ulimit -f" : "Make room there");
    print_problem(message);
}

void raise_own_limits(void)
{
    static const int resources[] = {RLIMIT_NOFILE, RLIMIT_MEMLOCK};
    for (size_t index = 0; index < G_N_ELEMENTS(resources); index++) {
        struct rlimit limit;
        if (getrlimit(resources[index], &limit) == 0) {
            limit.rlim_cur = limit.rlim_max;
            setrlimit(resources[index], &limit);
        }
    }
}

static void follow_program(void *watcher, int pid)
{
    raise_own_limits();
    if (!outside_follow_exec(watcher_outside(watcher), pid, pid))
        print_problem("the static program got no perf event, and runs unsampled.\n"
                      "End your other profilers, or raise ulimit -l.");
}

/* Returns the errno of a failure to write the profile, or 0. */
static int accompany(struct child *child, struct watcher *watcher)
{
    while (!child_has_ended(child)) {
        if (watcher)
            watcher_work(watcher, child->pid, child->signals);
        else
            poll(&(struct pollfd){.fd = child->signals, .events = POLLIN}, 1, -1);
    }
    return watcher ? watcher_finish(watcher, child->pid, child->fatal_signal) : 0;
}

/* Once the program has run, its status stands whatever goes wrong here. */
static void finish_profile(const struct run_request *request, struct launch_group *group,
                           int write_failure)
{
    g_autoptr(GError) error = NULL;
    if (starts_job((const char *const *)request->command) &&
        !relay_check_ranks(group->absolute_path, &error))
        launch_group_abandon(group);
    else if (launch_group_leave(group))
        take_last_steps(request, group->path, write_failure != 0);
    if (write_failure != 0)
        warn_of_write_failure(group->path, write_failure);
    else if (error)
        print_problem(error->message);
}

/* Whatever can fail here does so before there is a profile to remove again. */
static bool prepare_engine(const struct run_request *request, struct launch_plan *plan,
                           GError **error)
{
    if (starts_job((const char *const *)request->command))
        return relay_prepare(plan, request->inside_option, error);
    if (!request->is_exact)
        return program_check_option(plan->arguments[0], plan->file, request->inside_option,
                                    error) &&
               sampler_launch_prepare(plan, request->rate, request->event, request->hooks, error);
    g_free(plan->file);
    plan->file = find_engine("sonde-exact", error);
    return plan->file != NULL;
}

/* Returns the watcher, if the engine has a use for one. */
static struct watcher *direct_engine(const struct run_request *request, struct launch_plan *plan,
                                     const char *profile, const struct phase_finder *finder)
{
    struct directions directions = {.profile = profile,
                                    .keeper = keeper_listen(),
                                    .phase_finder = finder ? phase_finder_name(finder) : NULL,
                                    .origin = origin_claim(profile),
                                    .duration = request->duration};
    if (request->is_exact) {
        g_auto(GStrv) program = plan->arguments;
        plan->arguments = exact_command_line(plan->file, &directions, request->exact_settings,
                                             (const char *const *)program);
        return NULL;
    }
    struct watcher *watcher = watcher_create(&(struct outside_settings){
        .profile = profile,
        .origin = directions.origin,
        .duration = request->duration,
        .rate = request->rate,
        .unmet_option = request->inside_option,
    });
    sampler_launch_direct(plan, &directions, watcher_name(watcher));
    return watcher;
}

/* For a launcher that a recorded script, or a wrapper, has started. Returns only on failure. */
static int become_launcher(struct launch_plan *plan, const char *profile, GError **error)
{
    sampler_launch_withdraw(plan);
    if (!relay_prepare(plan, NULL, error))
        return STATUS_OWN_FAILURE;
    relay_direct(plan, profile);
    execve(plan->file, plan->arguments, plan->environment);
    return program_fail_to_run(plan->file, errno, error);
}

static int run_plan(const struct run_request *request, struct launch_plan *plan, GError **error)
{
    g_autofree char *hosting_profile = relay_arrive(plan);
    bool is_relayed = starts_job((const char *const *)request->command);
    if (hosting_profile && is_relayed)
        return become_launcher(plan, hosting_profile, error);
    if (!hosting_profile && !check_not_queueing(request->command, error))
        return STATUS_OWN_FAILURE;
    if (request->page && !hosting_profile && !check_page_path(request->page, error))
        return STATUS_OWN_FAILURE;
    if (!is_relayed)
        keeper_add_file(plan->file);
    bool has_phases = !is_relayed && request->phase_functions[0];
    OWNED(phase_finder) *finder =
        has_phases ? phase_finder_create(request->phase_functions, plan->file, error) : NULL;
    if ((has_phases && !finder) || !prepare_engine(request, plan, error))
        return STATUS_OWN_FAILURE;
    struct launch_record launch = {.engine = request->is_exact ? ENGINE_EXACT : ENGINE_SAMPLED,
                                   .without_source = request->without_source,
                                   .arguments = (const char *const *)request->command};
    OWNED(launch_group) *group = hosting_profile
                                     ? launch_group_visit(hosting_profile)
                                     : launch_group_join(request->output, launch, error);
    if (!group)
        return STATUS_OWN_FAILURE;
    bool takes_guests = !group->is_guest && !launch_group_has_company(group);
    if (takes_guests &&
        !relay_open(group->absolute_path, g_strv_length((char **)request->command), error)) {
        launch_group_abandon(group);
        return STATUS_OWN_FAILURE;
    }
    if (is_relayed)
        relay_direct(plan, group->absolute_path);
    OWNED(watcher) *watcher =
        is_relayed ? NULL : direct_engine(request, plan, group->absolute_path, finder);

    uint64_t start = (uint64_t)g_get_real_time() * 1000;
    struct child child;
    int cause = child_start(
        &child, plan, watcher && program_is_static(plan->file) ? follow_program : NULL, watcher);
    raise_own_limits();
    if (!is_relayed)
        keeper_start(child.pid, group->absolute_path);
    if (finder)
        phase_finder_start(finder);
    int write_failure = cause == 0 ? accompany(&child, watcher) : 0;
    if (!is_relayed)
        keeper_finish(cause == 0 && !takes_guests);
    g_clear_pointer(&finder, phase_finder_destroy);
    child_release(&child);
    if (takes_guests)
        relay_close(group->absolute_path);
    if (cause != 0) {
        launch_group_abandon(group);
        return program_fail_to_run(request->command[0], cause, error);
    }
    perf_maps_collect(group->absolute_path, start);
    if (request->is_exact)
        write_failure = exact_write_failure(group->absolute_path);
    finish_profile(request, group, write_failure);
    return child_share_fate(&child);
}

int record_run(const struct run_request *request, GError **error)
{
    int status = STATUS_OWN_FAILURE;
    g_autofree char *path = program_find(request->command[0], &status, error);
    if (!path)
        return status;
    struct launch_plan plan;
    launch_plan_init(&plan, path, request->command);
    status = run_plan(request, &plan, error);
    launch_plan_deinit(&plan);
    return status;
}
