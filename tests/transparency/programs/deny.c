/* deny CALL,... COMMAND...: runs the command with those system calls failing with EPERM. */
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../../work.h"

#define CALL(name) #name, SYS_##name

static const struct {
    const char *name;
    unsigned number;
} calls[] = {{CALL(perf_event_open)}, {CALL(ptrace)},      {CALL(process_vm_readv)},
             {CALL(flock)},           {CALL(fallocate)},   {CALL(rename)},
             {CALL(socket)},          {CALL(timer_create)}};

static void deny(unsigned number)
{
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog filter = {sizeof steps / sizeof *steps, steps};
    CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0);
}

int main(int count, char **arguments)
{
    CHECK(count > 2 && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    for (size_t index = 0; index < sizeof calls / sizeof *calls; index++) {
        if (strstr(arguments[1], calls[index].name))
            deny(calls[index].number);
    }
    execvp(arguments[2], arguments + 2);
    return 1;
}
