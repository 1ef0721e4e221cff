/* Works in a parent, in its child, and after an exec. With -DBARE it needs no start-up code, which
 * keeps its exact profile small. */
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../../work.h"

#ifdef BARE
#define fork() syscall(SYS_fork)
#endif

enum {
    MASK_AFTER_EXEC = 0011
};

DISTINCT static void compute(void)
{
    multiply(10000000);
}

int main(void)
{
    compute();
    if (umask(MASK_AFTER_EXEC) == MASK_AFTER_EXEC)
        _exit(0);
    if (fork() == 0) {
        compute();
        _exit(0);
    }
    syscall(SYS_wait4, -1, NULL, 0, NULL);
    return execve("./program", (char *[]){"again", NULL}, (char *[]){NULL});
}
