/* Handles, blocks, ignores and resets every signal, and prints all that it can see of them. */
#include <pthread.h>
#include <signal.h>

#include "../../work.h"

DEFINE_WORK(work_with_handlers, 0.1)
DEFINE_WORK(work_blocked, 0.1)
DEFINE_WORK(work_after_reset, 0.1)

static volatile sig_atomic_t counts[NSIG];

static void count(int number)
{
    counts[number]++;
}

static void print_set(const char *title, const sigset_t *set)
{
    printf("%s ", title);
    for (int number = 1; number < NSIG; number++)
        putchar('0' + (sigismember(set, number) > 0));
    putchar('\n');
}

static void *print_state(void *unused)
{
    sigset_t set;
    pthread_sigmask(SIG_BLOCK, NULL, &set);
    print_set("blocked", &set);
    sigpending(&set);
    print_set("pending", &set);
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        if (sigaction(number, NULL, &action) != 0)
            continue;
        printf("%d: %d calls, default %d, ignored %d, ", number, counts[number],
               action.sa_handler == SIG_DFL, action.sa_handler == SIG_IGN);
        print_set("mask", &action.sa_mask);
    }
    return unused;
}

static int can_be_caught(int number)
{
    return number != SIGKILL && number != SIGSTOP && (number <= SIGSYS || number >= SIGRTMIN);
}

int main(void)
{
    print_state(NULL);
    struct sigaction action = {.sa_handler = count};
    sigfillset(&action.sa_mask);
    sigdelset(&action.sa_mask, SIGKILL);
    sigdelset(&action.sa_mask, SIGSTOP);
    for (int number = 1; number < NSIG; number++) {
        if (can_be_caught(number))
            CHECK(sigaction(number, &action, NULL) == 0 && raise(number) == 0);
    }
    work_with_handlers();
    print_state(NULL);

    sigset_t before;
    pthread_t thread;
    sigprocmask(SIG_SETMASK, &action.sa_mask, &before);
    work_blocked();
    CHECK(pthread_create(&thread, NULL, print_state, NULL) == 0);
    pthread_join(thread, NULL);
    for (int number = 1; number < NSIG; number++) {
        if (can_be_caught(number) && number != SIGCONT)
            raise(number);
    }
    work(0.01);
    print_state(NULL);
    sigprocmask(SIG_SETMASK, &before, NULL);
    print_state(NULL);

    for (int number = 1; number < NSIG; number++) {
        if (can_be_caught(number))
            CHECK(signal(number, SIG_IGN) == count && signal(number, SIG_DFL) == SIG_IGN);
    }
    work_after_reset();
}
