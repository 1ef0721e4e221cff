/* Runs the generated functions of test_traces.py, and prints what they computed. */
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>

uint64_t enter_maze(uint64_t seed, char *page);

static char *page;

static void ignore(int signal)
{
    (void)signal;
}

static void unprotect(int signal)
{
    (void)signal;
    mprotect(page, 4096, PROT_READ | PROT_WRITE);
}

int main(int count, char **arguments)
{
    page = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = unprotect}, NULL);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = ignore}, NULL);
    int is_stormy = count > 1 && strcmp(arguments[1], "storm") == 0;
    if (is_stormy)
        setitimer(ITIMER_REAL, &(struct itimerval){{0, 300}, {0, 300}}, NULL);
    uint64_t state = 1;
    for (int round = 0; round < 3000; round++) {
        if (is_stormy && round % 7 == 0)
            mprotect(page, 4096, PROT_NONE);
        state = enter_maze(state, page);
    }
    printf("%lx\n", state);
    return 0;
}
