#include "exact/kernel/tracing.h"

#include <errno.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include "base/syscall.h"
#include "exact/runtime/process.h"
#include "exact/runtime/world.h"

enum {
    STOP_MILLISECONDS = 5000
};

bool attaches_to_sharer(const struct thread *self, const struct system_call *call)
{
    return self->process->borrows_memory && call->arguments[0] == PTRACE_ATTACH;
}

long attach_to_sharer(struct thread *self, const struct system_call *call)
{
    uint64_t tid = call->arguments[1];
    siginfo_t stop;
    world_lock(self);
    world_stop(self, NULL, STOP_MILLISECONDS);
    long result = raw_syscall(SYS_ptrace, PTRACE_ATTACH, tid, 0, 0);
    /* The stop stays there for the program to collect. */
    while (result == 0 && raw_syscall(SYS_waitid, P_PID, tid, &stop,
                                      WSTOPPED | WEXITED | WNOWAIT | __WALL, NULL) == -EINTR) {
    }
    world_resume();
    world_unlock();
    return result;
}
