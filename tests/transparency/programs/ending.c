/* ending HOW SECONDS: works that long, then ends in that way. */
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "../../work.h"

static double seconds;

DEFINE_WORK(long_work, seconds)

int main(int count, char **arguments)
{
    CHECK(count == 3);
    const char *how = arguments[1];
    seconds = atof(arguments[2]);
    long_work();
    if (strcmp(how, "term") == 0)
        raise(SIGTERM);
    if (strcmp(how, "kill") == 0)
        raise(SIGKILL);
    if (strcmp(how, "segv") == 0)
        *(volatile int *)8 = 0;
    if (strcmp(how, "_exit") == 0)
        _exit(7);
    puts("done");
}
