/* What the kernel allows this user, and whether sonde's own parts work here. */
#include <errno.h>
#include <fcntl.h>
#include <gnu/libc-version.h>
#include <signal.h>
#include <string.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "cli/doctor/checks.h"
#include "formats/html/html.h"
#include "launch/events.h"

static void examine_clock(struct examination *examination, const char *events)
{
    if (strcmp(events, "none") != 0) {
        diagnose(examination, "clock", VERDICT_GOOD, NULL,
                 "perf events are allowed, so sampling runs at any --rate");
        return;
    }
    struct timespec tick = {.tv_nsec = 1};
    clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
    diagnose(examination, "clock", VERDICT_NOTE,
             "Times stay right. For higher rates, --event, --pid and static programs, ask for "
             "kernel.perf_event_paranoid=2.",
             "perf events are denied, so sampling uses CPU timers, at most %.0f times a second",
             1e9 / (double)tick.tv_nsec);
}

static void examine_counters(struct examination *examination, const char *events)
{
    if (strstr(events, "cycles"))
        diagnose(examination, "counters", VERDICT_GOOD, NULL, "--event takes %s", events);
    else
        diagnose(examination, "counters", VERDICT_NOTE,
                 "--exact, --cache and --branches count and simulate without them.",
                 "there are no hardware counters; --event takes %s", events);
}

/* Returns 0 if a parent may look at where its child is blocked, or else errno. */
static int try_probing_a_child(void)
{
    pid_t child = fork();
    if (child < 0)
        return errno;
    if (child == 0)
        _exit(pause());
    g_autofree char *path = g_strdup_printf("/proc/%d/syscall", child);
    char byte;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    int cause = descriptor >= 0 && read(descriptor, &byte, 1) == 1 ? 0 : errno;
    if (descriptor >= 0)
        close(descriptor);
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
    return cause;
}

void examine_machine(struct examination *examination)
{
    struct utsname system;
    uname(&system);
    diagnose(examination, "system", VERDICT_GOOD, NULL, "%s %s, glibc %s, %u processors",
             system.sysname, system.release, gnu_get_libc_version(), g_get_num_processors());
    g_autofree char *events = list_usable_events();
    examine_clock(examination, events);
    examine_counters(examination, events);

    int cause = try_probing_a_child();
    if (cause == 0)
        diagnose(examination, "blocked time", VERDICT_GOOD, NULL,
                 "--metric wall shows it under its caller");
    else
        diagnose(
            examination, "blocked time", VERDICT_NOTE,
            "--metric wall has the right total, but shows waiting as [blocked], with no caller.",
            "blocked threads cannot be looked at (%s)", g_strerror(cause));
    if (access(".", W_OK) != 0)
        diagnose(examination, "folder", VERDICT_NOTE, "Name another place for the profile with -o.",
                 "the current folder cannot be written");
}

static void examine_engine(struct examination *examination, const char *subject, const char *option)
{
    g_autofree char *sonde = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *profile = g_build_filename(examination->scratch, subject, NULL);
    g_autofree char *complaint = NULL, *line = NULL;
    if (try_command((const char *[]){sonde, "record", option, "-o", profile, "true", NULL},
                    &complaint) &&
        try_command((const char *[]){sonde, "info", profile, NULL}, &line))
        diagnose(examination, subject, VERDICT_GOOD, NULL, "a trial run works");
    else
        diagnose(examination, subject, VERDICT_BROKEN,
                 "Install sonde again, keeping bin/ and lib/ together.", "a trial run failed: %s",
                 line ? line : complaint);
}

void examine_installation(struct examination *examination)
{
    examine_engine(examination, "sampling", "--quiet");
    examine_engine(examination, "counting", "--exact");
    if (html_check_available(NULL))
        diagnose(examination, "viewer", VERDICT_GOOD, NULL, "it is built in");
    else
        diagnose(examination, "viewer", VERDICT_NOTE,
                 "sonde html needs a build with Node, or the tarball.",
                 "it was left out of this build");
}
