/* Works for 0.2 s with all signals blocked behind libc's back, and then for 0.1 s without. */
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../../work.h"

int main(void)
{
    unsigned long all = ~0UL;
    syscall(SYS_rt_sigprocmask, SIG_BLOCK, &all, NULL, sizeof all);
    work(0.2);
    syscall(SYS_rt_sigprocmask, SIG_UNBLOCK, &all, NULL, sizeof all);
    work(0.1);
}
