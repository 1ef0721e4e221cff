#include "cli/record/attach.h"

#include <signal.h>
#include <stdio.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "cli/output/terminal.h"
#include "cli/reading/page.h"
#include "cli/record/last_steps.h"
#include "launch/attachable.h"
#include "launch/launch_group.h"
#include "launch/origin.h"
#include "launch/program.h"
#include "observer/keeper.h"
#include "observer/proc_files.h"
#include "observer/watcher/watcher.h"
#include "profile/perf_maps.h"
#include "profile/profile.h"
#include "support/error.h"

/* Returns a descriptor that becomes readable at a signal to stop. The rest are for the last steps,
 * and for a full disk or a closed pipe. */
static int take_signals(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    struct sigaction hangup;
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN)
        sigaddset(&signals, SIGHUP);
    int descriptor = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
    signal(SIGCHLD, SIG_DFL);
    sigaddset(&signals, SIGCHLD);
    sigaddset(&signals, SIGXFSZ);
    sigaddset(&signals, SIGPIPE);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    return descriptor;
}

static void announce(const struct run_request *request)
{
    print_problem(request->duration
                      ? "sampling until Ctrl-C, or for --duration. The program runs on."
                      : "sampling until Ctrl-C. The program runs on.");
}

/* Returns the errno of a failure to write the profile, or 0. */
static int sample(const struct run_request *request, const char *profile, int signals)
{
    OWNED(watcher) *watcher = watcher_create(&(struct outside_settings){
        .profile = profile,
        .origin = origin_claim(profile),
        .duration = request->duration,
        .rate = request->rate,
        .is_attached = true,
    });
    keeper_listen();
    keeper_start(request->pids[0], profile);
    for (uint32_t index = 0; index < request->pid_count; index++) {
        if (outside_attach(watcher_outside(watcher), request->pids[index]))
            continue;
        g_autofree char *message =
            g_strdup_printf("process %d ended before it could be sampled.", request->pids[index]);
        print_problem(message);
    }
    if (!request->is_quiet)
        announce(request);
    watcher_work(watcher, NO_CHILD, signals);
    int failure = watcher_finish(watcher, NO_CHILD, 0);
    for (struct signalfd_siginfo received; read(signals, &received, sizeof received) > 0;)
        continue;
    return failure;
}

int record_attached(const struct run_request *request, GError **error)
{
    raise_own_limits();
    uint64_t start = UINT64_MAX;
    for (uint32_t index = 0; index < request->pid_count; index++) {
        if (!check_attachable(&request->pids[index], error))
            return STATUS_OWN_FAILURE;
        struct proc_stat stat;
        if (proc_read_stat(request->pids[index], &stat))
            start = MIN(start, stat.start);
    }
    if (request->page && !check_page_path(request->page, error))
        return STATUS_OWN_FAILURE;
    g_auto(GStrv) command = proc_words(request->pids[0], "cmdline");
    struct launch_record launch = {.engine = ENGINE_SAMPLED,
                                   .without_source = request->without_source,
                                   .arguments = command ? (const char *const *)command
                                                        : (const char *const[]){"process", NULL}};
    int signals = take_signals();
    OWNED(launch_group) *group = launch_group_join(request->output, launch, error);
    if (!group)
        return STATUS_OWN_FAILURE;
    int write_failure = sample(request, group->absolute_path, signals);
    close(signals);
    keeper_finish(launch_group_has_company(group));
    perf_maps_collect(group->absolute_path, start);
    if (launch_group_leave(group)) {
        origin_remove(group->absolute_path);
        take_last_steps(request, group->path, write_failure != 0);
    }
    if (write_failure != 0)
        warn_of_write_failure(group->path, write_failure);
    return write_failure != 0 ? STATUS_OWN_FAILURE : 0;
}
