/* Has a child compute for 0.3 s of processor time. With an argument, the child bypasses fork. */
#include <signal.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    (void)argv;
    if ((argc > 1 ? syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0) : fork()) == 0) {
        while (clock() < CLOCKS_PER_SEC * 3 / 10)
            continue;
        _exit(0);
    }
    return wait(NULL) < 0;
}
