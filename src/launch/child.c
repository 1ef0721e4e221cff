#include "launch/child.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "launch/program.h"

struct inheritance {
    sigset_t mask;
    sighandler_t child_action;
    pid_t parent;
};

/* Job control must stop this process too, or the shell would not notice. */
static sigset_t passed_signals(void)
{
    sigset_t signals;
    sigfillset(&signals);
    sigdelset(&signals, SIGTSTP);
    sigdelset(&signals, SIGTTIN);
    sigdelset(&signals, SIGTTOU);
    return signals;
}

static _Noreturn void become_program(const struct launch_plan *plan,
                                     const struct inheritance *inheritance, int failure_pipe)
{
    /* SIGKILL cannot be passed on any other way. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != inheritance->parent)
        raise(SIGKILL);
    signal(SIGCHLD, inheritance->child_action);
    sigprocmask(SIG_SETMASK, &inheritance->mask, NULL);
    execvpe(plan->file, plan->arguments, plan->environment);
    int cause = errno;
    _exit(write(failure_pipe, &cause, sizeof cause) > 0 ? STATUS_NOT_RUNNABLE : STATUS_OWN_FAILURE);
}

static void wait_for_closing(const int gate[2])
{
    close(gate[1]);
    char nothing;
    while (read(gate[0], &nothing, sizeof nothing) < 0 && errno == EINTR)
        continue;
}

/* So that the other end of a pipe notices when the program closes it. */
static void give_up_stream(int stream)
{
    int null = fcntl(stream, F_GETFD) == 0 ? open("/dev/null", O_RDWR | O_CLOEXEC) : -1;
    if (null >= 0) {
        dup2(null, stream);
        close(null);
    }
}

int child_start(struct child *child, const struct launch_plan *plan, before_exec *prepare,
                void *context)
{
    sigset_t signals = passed_signals();
    struct inheritance inheritance = {.child_action = signal(SIGCHLD, SIG_DFL), .parent = getpid()};
    sigprocmask(SIG_BLOCK, &signals, &inheritance.mask);
    *child = (struct child){.pid = -1};
    signal_probe_start(&child->probe);
    child->signals = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
    int failure_pipe[2], gate[2];
    if (child->signals < 0 || pipe2(failure_pipe, O_CLOEXEC) != 0 || pipe2(gate, O_CLOEXEC) != 0)
        return errno;
    child->pid = fork();
    if (child->pid == 0) {
        wait_for_closing(gate);
        become_program(plan, &inheritance, failure_pipe[1]);
    }
    int cause = child->pid < 0 ? errno : 0;
    close(failure_pipe[1]);
    if (prepare && child->pid > 0)
        prepare(context, child->pid);
    close(gate[0]);
    close(gate[1]);
    if (read(failure_pipe[0], &cause, sizeof cause) < 0)
        cause = errno;
    close(failure_pipe[0]);
    give_up_stream(STDIN_FILENO);
    give_up_stream(STDOUT_FILENO);
    return cause;
}

static void pass_on(const struct child *child, const struct signalfd_siginfo *received)
{
    int number = (int)received->ssi_signo;
    bool shares_group = getpgid(child->pid) == getpgrp();
    /* Such as SIGXFSZ or SIGPIPE, from a write of sonde's own. */
    bool is_own = (pid_t)received->ssi_pid == getpid();
    if (number == SIGCHLD || is_own ||
        (signal_probe_has_seen(&child->probe, number) && shares_group))
        return;
    pid_t recipient = (pid_t)received->ssi_pid == child->pid ? getppid() : child->pid;
    if (received->ssi_code == SI_QUEUE)
        sigqueue(recipient, number, (union sigval){.sival_ptr = (void *)received->ssi_ptr});
    else if (recipient > 0)
        kill(recipient, number);
}

bool child_has_ended(struct child *child)
{
    for (struct signalfd_siginfo received; read(child->signals, &received, sizeof received) > 0;)
        pass_on(child, &received);
    siginfo_t ending = {0};
    if (waitid(P_PID, (id_t)child->pid, &ending, WEXITED | WNOHANG | WNOWAIT) != 0 ||
        ending.si_pid == 0)
        return false;
    if (ending.si_code == CLD_EXITED)
        child->exit_status = ending.si_status;
    else
        child->fatal_signal = ending.si_status;
    return true;
}

void child_release(struct child *child)
{
    if (child->pid > 0)
        waitpid(child->pid, NULL, 0);
    signal_probe_stop(&child->probe);
    close(child->signals);
    /* A further Ctrl-C may stop what follows. A job's SIGTERM must not: that saves the names. */
    sigset_t interrupt;
    sigemptyset(&interrupt);
    sigaddset(&interrupt, SIGINT);
    sigtimedwait(&interrupt, NULL, &(struct timespec){0});
    sigprocmask(SIG_UNBLOCK, &interrupt, NULL);
}

int child_share_fate(const struct child *child)
{
    enum {
        SHELL_SIGNAL_BASE = 128
    };
    if (child->fatal_signal == 0)
        return child->exit_status;
    /* Our core dump would overwrite the program's. */
    prctl(PR_SET_DUMPABLE, 0);
    sigset_t fatal;
    sigemptyset(&fatal);
    sigaddset(&fatal, child->fatal_signal);
    signal(child->fatal_signal, SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &fatal, NULL);
    raise(child->fatal_signal);
    return SHELL_SIGNAL_BASE + child->fatal_signal;
}
