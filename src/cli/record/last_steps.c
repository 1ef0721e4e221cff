#include "cli/record/last_steps.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/output/terminal.h"
#include "cli/reading/page.h"
#include "cli/summary/summary.h"
#include "launch/measure_ceilings.h"
#include "profile/folder.h"
#include "profile/loading/load.h"
#include "profile/loading/load_periods.h"
#include "profile/naming/symbolize.h"
#include "support/error.h"
#include "support/folders.h"
#include "support/shell.h"

enum {
    /* Of processor time. A whole job's allocation may be waiting for this one process. */
    SUMMARY_SECONDS = 30
};

struct steps {
    const struct run_request *request;
    const char *profile;
    bool hides_errors;
    bool *are_names_saved; /* Shared with the steps' processes. */
};

static void mask_signal(int how, int number)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, number);
    sigprocmask(how, &signals, NULL);
}

static void warn_of_missing_phases(const struct profile *profile, const struct run_request *request)
{
    for (const char *const *functions = request->phase_functions; *functions; functions++) {
        if (g_ptr_array_find_with_equal_func(profile_periods(profile)->phases, *functions,
                                             g_str_equal, NULL))
            continue;
        g_autofree char *message = g_strdup_printf(
            "--phase-at %s began no phase: no function of that name ran%s.\nSpell it as sonde "
            "report does. If it is inlined, build the program with -g.",
            *functions, request->duration ? " within --duration" : "");
        print_problem(message);
    }
}

static bool is_empty(const char *profile)
{
    g_autoptr(GPtrArray) files = profile_list_process_files(profile, NULL);
    return files && files->len == 0;
}

static bool save_and_summarize(const struct steps *steps, GError **error)
{
    if (steps->request->duration && is_empty(steps->profile))
        return fail(error, "nothing was recorded: --duration was over before the program had "
                           "loaded.\nGive a longer one.");
    /* Ceilings are measured on as many threads as the contexts show to have worked. */
    OWNED(profile) *profile = name_run(
        steps->profile, !steps->request->is_quiet || steps->request->measures_ceilings, error);
    if (!profile)
        return false;
    *steps->are_names_saved = profile_has_saved_names(profile);
    warn_of_missing_phases(profile, steps->request);
    g_autoptr(GError) failure = NULL;
    if (steps->request->measures_ceilings && !measure_ceilings(profile, &failure))
        print_problem(failure->message);
    if (steps->request->is_quiet)
        return true;
    mask_signal(SIG_UNBLOCK, SIGINT);
    signal(SIGPROF, SIG_DFL);
    mask_signal(SIG_UNBLOCK, SIGPROF);
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = SUMMARY_SECONDS}, NULL);
    bool is_printed = print_summary(profile, error);
    setitimer(ITIMER_PROF, &(struct itimerval){0}, NULL);
    return is_printed;
}

static bool write_page(const struct steps *steps, GError **error)
{
    const struct run_request *request = steps->request;
    mask_signal(SIG_UNBLOCK, SIGINT);
    return save_page_of_run(steps->profile, request->page, request->without_source,
                            !request->is_quiet, error);
}

/* The first Ctrl-C stops a step as soon as the names are saved, and the second at once. A job's
 * SIGTERM stops nothing, as it is what ended the program. */
static int wait_for_step(pid_t step)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    struct sigaction inherited;
    if (sigaction(SIGINT, NULL, &inherited) == 0 && inherited.sa_handler != SIG_IGN)
        sigaddset(&signals, SIGINT);
    int status = 0, interruptions = 0;
    while (waitpid(step, &status, WNOHANG) == 0) {
        if (sigwaitinfo(&signals, NULL) == SIGINT)
            kill(step, interruptions++ == 0 ? SIGINT : SIGKILL);
    }
    return interruptions > 0 ? W_EXITCODE(0, SIGINT) : status;
}

static int run_step(const struct steps *steps, bool (*step)(const struct steps *, GError **))
{
    g_autoptr(GError) error = NULL;
    if (step(steps, &error))
        return EXIT_SUCCESS;
    if (!steps->hides_errors)
        print_problem(error->message);
    return EXIT_FAILURE;
}

/* Returns the step's status, as waitpid gives it. */
static int take_step(const struct steps *steps, bool (*step)(const struct steps *, GError **))
{
    pid_t process = fork();
    if (process == 0)
        _exit(run_step(steps, step));
    /* At a limit on processes, the names matter more than the risk. */
    return process > 0 ? wait_for_step(process) : W_EXITCODE(run_step(steps, step), 0);
}

static void explain_death(const char *what, int status, const char *command, const char *profile)
{
    if (!WIFSIGNALED(status))
        return;
    g_autofree char *path = shell_word(profile);
    g_autofree char *message = g_strdup_printf(
        "%s was stopped (%s).\nThe profile is whole. Next: sonde %s %s", what,
        WTERMSIG(status) == SIGPROF ? "it took too long" : g_strsignal(WTERMSIG(status)), command,
        path);
    print_problem(message);
}

void take_last_steps(const struct run_request *request, const char *profile, bool hides_errors)
{
    mask_signal(SIG_BLOCK, SIGINT);
    /* A step's core dump would overwrite the program's. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    bool *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    struct steps steps = {request, profile, hides_errors,
                          shared == MAP_FAILED ? &(bool){false} : shared};
    int status = take_step(&steps, save_and_summarize);
    explain_death(*steps.are_names_saved ? "the summary" : "saving the names", status, "report",
                  profile);
    bool may_go_on = WIFSIGNALED(status) ? WTERMSIG(status) != SIGINT : status == 0;
    if (request->page && may_go_on)
        explain_death("writing the page", take_step(&steps, write_page), "html", profile);
    g_autofree char *copies = g_build_filename(profile, BINARIES_FOLDER, NULL);
    if (*steps.are_names_saved)
        remove_folder(copies);
}
