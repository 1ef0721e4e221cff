#include "exact/kernel/x86_64/traced_registers.h"

#include <elf.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>

#include "exact/runtime/world.h"
#include "exact/runtime/x86_64/switch.h"

/* Where the kernel has just written them, or NULL for another request. */
static void *registers_given(const struct system_call *call)
{
    void *data = (void *)call->arguments[3];
    struct iovec set;
    if (call->arguments[0] == PTRACE_GETREGS)
        return data;
    bool has_all = call->arguments[0] == PTRACE_GETREGSET && call->arguments[2] == NT_PRSTATUS &&
                   guarded_copy(&set, data, sizeof set) &&
                   set.iov_len >= sizeof(struct user_regs_struct);
    return has_all ? set.iov_base : NULL;
}

void show_program_registers(const struct system_call *call)
{
    void *given = registers_given(call);
    struct user_regs_struct seen;
    if (!given || !guarded_copy(&seen, given, sizeof seen))
        return;
    /* The traced thread may be of any process. */
    const struct thread *stopped = (const struct thread *)seen.gs_base;
    uint32_t tid;
    if (!guarded_copy(&tid, (const void *)(seen.gs_base + offsetof(struct thread, tid)),
                      sizeof tid) ||
        tid != (uint32_t)call->arguments[1] || !world_is_parked(stopped))
        return;
    unsigned long long *slots[GPR_COUNT] = {
        &seen.rax, &seen.rcx, &seen.rdx, &seen.rbx, &seen.rsp, &seen.rbp, &seen.rsi, &seen.rdi,
        &seen.r8,  &seen.r9,  &seen.r10, &seen.r11, &seen.r12, &seen.r13, &seen.r14, &seen.r15};
    for (unsigned number = 0; number < GPR_COUNT; number++)
        *slots[number] = stopped->machine.registers.general[number];
    guarded_copy(given, &seen, sizeof seen);
}
