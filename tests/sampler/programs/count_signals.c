/* Reports each SIGRTMIN, which the kernel queues rather than merges. */
#include <signal.h>
#include <unistd.h>

#include "../../work.h"

static void report(int number)
{
    static const char line[] = "got one\n";
    CHECK(number == SIGRTMIN && write(STDOUT_FILENO, line, sizeof line - 1) > 0);
}

int main(void)
{
    struct sigaction action = {.sa_handler = report};
    sigfillset(&action.sa_mask);
    sigaction(SIGRTMIN, &action, NULL);
    puts("ready");
    fflush(stdout);
    for (;;)
        pause();
}
