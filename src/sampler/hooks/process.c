#include "sampler/hooks/process.h"

#include "sampler/hooks/environment.h"
#include "sampler/hooks/exec.h"
#include "sampler/kernel.h"
#include "sampler/lifecycle/finish.h"
#include "sampler/lifecycle/hook_libraries.h"
#include "sampler/lifecycle/start.h"
#include "sampler/linking/interpose.h"
#include "sampler/linking/libc.h"
#include "sampler/threads/thread.h"

extern void *__libc_stack_end;

/* The kernel abandons a fork when a signal is pending. With gigabytes to copy, one always is. */
static void before_fork(void)
{
    struct thread *thread = this_thread();
    if (thread)
        thread->had_signal_blocked =
            change_signal_mask(SIG_BLOCK, SAMPLE_SIGNAL_BIT) & SAMPLE_SIGNAL_BIT;
}

static void after_fork(void)
{
    struct thread *thread = this_thread();
    if (thread && !thread->had_signal_blocked)
        change_signal_mask(SIG_UNBLOCK, SAMPLE_SIGNAL_BIT);
}

static void after_fork_in_child(void)
{
    after_fork();
    start_recording_child();
}

static void at_exit(int status, void *unused)
{
    (void)unused;
    hook_libraries_before_exit();
    finish_for_exit(status);
}

static void start_process(char **arguments, char **environment)
{
    static bool has_started;
    if (!take_flag(&has_started, 0))
        return;
    libc();
    if (!start_recording((const char *const *)arguments, (const char *const *)environment,
                         __libc_stack_end))
        return;
    environment_hide_additions(environment);
    hand_launcher_to_sonde(arguments, environment);
    /* Registered before all others, these run nearest to the fork, and last at the exit. */
    pthread_atfork(before_fork, after_fork, after_fork_in_child);
    ((__typeof__(&on_exit))libc_own_function("on_exit"))(at_exit, NULL);
}

void ensure_process_started(void)
{
    /* The kernel leaves the argument count at the stack's end, and the arguments above it. */
    start_process((char **)__libc_stack_end + 1, environ);
}

__attribute__((constructor)) static void on_load(int count, char **arguments, char **environment)
{
    (void)count;
    start_process(arguments, environment);
}

// NOLINTNEXTLINE(bugprone-reserved-identifier): LeakSanitizer's name.
extern void __lsan_do_leak_check(void) __attribute__((weak));

/* LeakSanitizer's check comes with its library's destructor, after this one. If it stopped the
 * thread during a sample, it would search the whole stack, and take dead pointers for live ones. */
__attribute__((destructor)) static void before_leak_check(void)
{
    if (!__lsan_do_leak_check || !this_thread() || !is_recorded_process())
        return;
    uint64_t mask = block_all_signals();
    thread_stop_clock(this_thread());
    change_signal_mask(SIG_SETMASK, mask);
}

INTERPOSE void _exit(int status)
{
    finish_for_exit(status);
    libc()->_exit(status);
    __builtin_unreachable();
}

INTERPOSE void _Exit(int status)
{
    _exit(status);
}

INTERPOSE void quick_exit(int status)
{
    finish_for_exit(status);
    REAL(quick_exit)(status);
    __builtin_unreachable();
}

/* AddressSanitizer otherwise refuses to run behind a preloaded library. */
INTERPOSE const char *__asan_default_options(void);
const char *__asan_default_options(void)
{
    return "verify_asan_link_order=0";
}
