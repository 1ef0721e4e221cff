/* Relies on SIGURG, the sampler's own signal, in each way that a program can. */
#include <errno.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "../../work.h"

DEFINE_WORK(work_afterwards, 0.1)

static volatile sig_atomic_t calls;
static volatile sig_atomic_t last_value;

static void note(int number, siginfo_t *info, void *context)
{
    calls += number == SIGURG && context;
    last_value = info->si_value.sival_int;
}

static void *wait_for_one(void *set)
{
    siginfo_t info;
    CHECK(sigwaitinfo(set, &info) == SIGURG && info.si_pid == getpid());
    return NULL;
}

static void take_while_blocked(const sigset_t *blocked)
{
    sigset_t none, urgent;
    sigemptyset(&none);
    urgent = none;
    sigaddset(&urgent, SIGURG);
    calls = 0;
    sigprocmask(SIG_SETMASK, blocked, NULL);
    work(0.01);
    CHECK(sigtimedwait(&urgent, NULL, &(struct timespec){0}) < 0 && errno == EAGAIN);

    sigqueue(getpid(), SIGURG, (union sigval){.sival_int = 42});
    work(0.01);
    CHECK(calls == 0 && sigsuspend(&none) < 0 && calls == 1 && last_value == 42);

    int number;
    raise(SIGURG);
    CHECK(sigwait(&urgent, &number) == 0 && number == SIGURG);

    int descriptor = signalfd(-1, &urgent, SFD_NONBLOCK);
    struct signalfd_siginfo info;
    raise(SIGURG);
    work(0.01);
    CHECK(read(descriptor, &info, sizeof info) > 0 && info.ssi_code == SI_TKILL);
    work(0.01);
    CHECK(read(descriptor, &info, sizeof info) < 0);
    sigprocmask(SIG_SETMASK, blocked, NULL);

    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, wait_for_one, &urgent) == 0);
    kill(getpid(), SIGURG);
    pthread_join(thread, NULL);
    sigprocmask(SIG_SETMASK, &none, NULL);
    CHECK(calls == 1);
}

static void unblock_by_jumping(const sigset_t *blocked)
{
    sigjmp_buf start;
    calls = 0;
    if (sigsetjmp(start, 1) == 0) {
        sigprocmask(SIG_BLOCK, blocked, NULL);
        siglongjmp(start, 1);
    }
    raise(SIGURG);
    CHECK(calls == 1);
}

int main(void)
{
    sigaction(SIGURG, &(struct sigaction){.sa_sigaction = note, .sa_flags = SA_SIGINFO}, NULL);
    for (int round = 1; round <= 20000; round++)
        CHECK(raise(SIGURG) == 0 && calls == round);

    sigset_t alone, all;
    sigfillset(&all);
    sigemptyset(&alone);
    sigaddset(&alone, SIGURG);
    take_while_blocked(&alone);
    take_while_blocked(&all);
    unblock_by_jumping(&all);
    unblock_by_jumping(&alone);
    work_afterwards();
}
