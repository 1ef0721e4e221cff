/* short_writes COMMAND...: runs the command, cuts every write to a file in half, and fails every
 * writable shared mapping of one. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../../work.h"

enum {
    AT_SYSTEM_CALL = SIGTRAP | 0x80,
    SHORT_ENOUGH = 32,
};

static void hamper(pid_t task)
{
    struct user_regs_struct registers;
    if (ptrace(PTRACE_GETREGS, task, 0, &registers) != 0 || (long)registers.rax != -ENOSYS)
        return;
    if (registers.orig_rax == SYS_write && registers.rdi > STDERR_FILENO &&
        registers.rdx > SHORT_ENOUGH)
        registers.rdx /= 2;
    if (registers.orig_rax == SYS_mmap && (registers.rdx & PROT_WRITE) &&
        (registers.r10 & (MAP_SHARED | MAP_ANONYMOUS)) == MAP_SHARED)
        registers.r8 = -1;
    ptrace(PTRACE_SETREGS, task, 0, &registers);
}

/* The exact engine steps through code with traps of its own, which must reach it. */
static int is_exec_trap(pid_t task, int stop)
{
    siginfo_t info;
    return stop == SIGTRAP &&
           (ptrace(PTRACE_GETSIGINFO, task, 0, &info) != 0 || info.si_code != TRAP_TRACE);
}

int main(int count, char **arguments)
{
    CHECK(count > 1);
    pid_t child = fork();
    if (child == 0) {
        CHECK(ptrace(PTRACE_TRACEME, 0, 0, 0) == 0);
        execvp(arguments[1], arguments + 1);
        return 1;
    }
    for (int status;;) {
        pid_t task = waitpid(-1, &status, __WALL);
        CHECK(task > 0);
        if (task == child && !WIFSTOPPED(status))
            return WIFEXITED(status) ? WEXITSTATUS(status) : 1;
        int stop = WSTOPSIG(status);
        if (stop == AT_SYSTEM_CALL)
            hamper(task);
        else
            ptrace(PTRACE_SETOPTIONS, task, 0, PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEFORK);
        int is_tracings_own = stop == AT_SYSTEM_CALL || is_exec_trap(task, stop) || stop == SIGSTOP;
        ptrace(PTRACE_SYSCALL, task, 0, is_tracings_own ? 0 : stop);
    }
}
