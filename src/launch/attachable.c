#include "launch/attachable.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "observer/outside/ring.h"
#include "observer/proc_files.h"
#include "support/error.h"

enum {
    HIGHEST_PARANOIA = 2
};

/* Returns 0 or errno. The event is never switched on. */
static int try_thread(int tid)
{
    struct rings rings;
    struct ring ring = {0};
    rings_init(&rings);
    int cause =
        ring_open(&ring, &rings, (struct ring_request){tid, SECOND, .waits_for_exec = true});
    ring_close(&ring);
    rings_deinit(&rings);
    return cause;
}

/* The cause and the remedy if not even this process can be sampled, or else NULL. */
static char *explain_denial(void)
{
    int cause = try_thread(getpid());
    if (cause == 0)
        return NULL;
    if (cause == ENOMEM)
        return g_strdup("no more memory may be locked for perf events.\nEnd your other profilers, "
                        "raise ulimit -l, or ask for a higher kernel.perf_event_mlock_kb");
    g_autofree char *setting = NULL;
    g_file_get_contents("/proc/sys/kernel/perf_event_paranoid", &setting, NULL, NULL);
    if (setting && g_ascii_strtoll(setting, NULL, 10) > HIGHEST_PARANOIA)
        return g_strdup_printf("kernel.perf_event_paranoid is %s.\nAsk for it to be %d or less",
                               g_strchomp(setting), HIGHEST_PARANOIA);
    return g_strdup_printf("perf_event_open fails (%s), though kernel.perf_event_paranoid allows "
                           "it.\nAsk for the container or its seccomp filter to allow that call",
                           g_strerror(cause));
}

bool check_attachable(int *pid, GError **error)
{
    struct proc_status status;
    if (!proc_read_status(*pid, &status))
        return fail(error,
                    "there is no process %d on %s.\nRun sonde on the program's host, and find its "
                    "id with: pgrep NAME",
                    *pid, g_get_host_name());
    *pid = status.process;
    g_autofree char *denial = explain_denial();
    if (denial)
        return fail(error, "cannot attach: %s, or start the program under sonde record.", denial);
    g_autoptr(GArray) threads = proc_threads(*pid);
    int cause = ESRCH;
    for (unsigned index = 0; index < threads->len && cause == ESRCH; index++)
        cause = try_thread(g_array_index(threads, int, index));
    if (cause == ESRCH || *pid == getpid())
        return fail(error, "process %d has ended.\nFind a running one with: pgrep NAME", *pid);
    if (cause != 0 && status.user != getuid())
        return fail(error,
                    "cannot attach to process %d, which belongs to another user (%u).\n"
                    "Run sonde as that user.",
                    *pid, status.user);
    return cause == 0 ||
           fail(error,
                "cannot attach to process %d (%s): it is not dumpable, has another group, or has "
                "privileges that you lack.\nStart it under sonde record instead.",
                *pid, g_strerror(cause));
}

bool check_static_samplable(const char *name, GError **error)
{
    g_autofree char *denial = explain_denial();
    return !denial || fail(error,
                           "%s is statically linked, so only perf events can sample it, and %s, or "
                           "count it instead: sonde record --exact %s",
                           name, denial, name);
}
