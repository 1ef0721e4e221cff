/* Shows the program the signal handlers and stacks that it would have without the sampler. */
#include "sampler/kernel.h"
#include "sampler/lifecycle/signal_action.h"
#include "sampler/linking/interpose.h"
#include "sampler/linking/libc.h"
#include "sampler/process/image.h"
#include "sampler/threads/thread.h"

enum {
    ROOMY_SIGNAL_STACK = 64 << 10
};

INTERPOSE int sigaction(int number, const struct sigaction *wanted, struct sigaction *before)
{
    if (!is_recorded_process())
        return libc()->sigaction(number, wanted, before);
    return signal_action_change(number, wanted, before);
}

static sighandler_t set_own_handler(sighandler_t handler, int flags)
{
    struct sigaction wanted = {.sa_handler = handler, .sa_flags = flags};
    struct sigaction before;
    return signal_action_change(SAMPLE_SIGNAL, &wanted, &before) == 0 ? before.sa_handler : SIG_ERR;
}

#define DEFINE_SIGNAL(name, real, flags)                                                           \
    INTERPOSE sighandler_t name(int number, sighandler_t handler)                                  \
    {                                                                                              \
        if (number != SAMPLE_SIGNAL || handler == SIG_ERR || !is_recorded_process())               \
            return real(number, handler);                                                          \
        return set_own_handler(handler, flags);                                                    \
    }

sighandler_t bsd_signal(int number, sighandler_t handler);

DEFINE_SIGNAL(signal, libc()->signal, SA_RESTART)
DEFINE_SIGNAL(bsd_signal, libc()->signal, SA_RESTART)
DEFINE_SIGNAL(ssignal, libc()->signal, SA_RESTART)
DEFINE_SIGNAL(sysv_signal, libc()->sysv_signal, SA_RESETHAND | SA_NODEFER)
DEFINE_SIGNAL(__sysv_signal, libc()->sysv_signal, SA_RESETHAND | SA_NODEFER)

/* System V's two are obsolete, but would otherwise replace the sampler's handler unseen. */
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

INTERPOSE int sigignore(int number)
{
    return sigaction(number, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
}

INTERPOSE sighandler_t sigset(int number, sighandler_t disposition)
{
    sigset_t itself;
    sigset_t mask;
    struct sigaction before;
    const struct sigaction wanted = {.sa_handler = disposition};
    bool holds = disposition == SIG_HOLD;
    sigemptyset(&itself);
    if (sigaddset(&itself, number) != 0 ||
        sigaction(number, holds ? NULL : &wanted, &before) != 0 ||
        sigprocmask(holds ? SIG_BLOCK : SIG_UNBLOCK, &itself, &mask) != 0)
        return SIG_ERR;
    return sigismember(&mask, number) ? SIG_HOLD : before.sa_handler;
}

INTERPOSE int sigaltstack(const stack_t *wanted, stack_t *before)
{
    struct thread *thread = this_thread();
    if (!thread || !is_recorded_process())
        return libc()->sigaltstack(wanted, before);
    uint64_t mask = block_all_signals();
    int status = signal_stack_change(&thread->signal_stack, wanted, before);
    if (status == 0 && wanted && !(wanted->ss_flags & SS_DISABLE) &&
        wanted->ss_size < ROOMY_SIGNAL_STACK)
        signal_actions_protect_stacks();
    change_signal_mask(SIG_SETMASK, mask);
    return as_libc_result(status);
}
