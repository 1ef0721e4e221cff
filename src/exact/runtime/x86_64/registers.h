/* The program's registers while its thread is in the engine. Vector and floating-point registers
 * are not here: the engine never touches them, so they stay where they are. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/syscall.h>

#include "exact/runtime/x86_64/layout.h"

/* These are newer than the oldest headers that sonde is built with. */
#ifndef SYS_epoll_pwait2
#define SYS_epoll_pwait2 441
#endif
#ifndef SYS_clone3
#define SYS_clone3 435
#endif
#ifndef SYS_close_range
#define SYS_close_range 436
#endif

/* In the order of their encoding. */
enum gpr {
    RAX,
    RCX,
    RDX,
    RBX,
    RSP,
    RBP,
    RSI,
    RDI,
    R8,
    R9,
    R10,
    R11,
    R12,
    R13,
    R14,
    R15,
    GPR_COUNT,
    NO_REGISTER = GPR_COUNT,
};

enum {
    FLAG_ZERO = 0x40,
    STATUS_FLAGS = 0x8d5, /* Carry, parity, adjust, zero, sign and overflow. */
    RED_ZONE_SIZE = 128,
    RETURN_ADDRESS_SIZE = 8,
    SYSCALL_INSTRUCTION_SIZE = 2,
};

struct registers {
    uint64_t general[GPR_COUNT];
    uint64_t flags;
    uint64_t pc;
};

/* What passes between translated code and the engine. */
struct switch_state {
    uint64_t no_line[2]; /* Where the unused hints of simulation/state.h lead. */
    struct registers registers;
    struct thread *self;
    void *engine_stack;
    const uint8_t *resume;
    volatile bool needs_attention; /* The thread must come to the dispatcher. */
    bool is_in_helper;
    bool is_stepping;
    uint32_t argument; /* Which exit or helper. */

    /* Where translated code keeps the registers that it borrows. */
    uint64_t spills[GPR_COUNT];
    uint64_t jump_target;
    uint64_t repeat_count; /* rcx before a repeated string instruction. */
    void (*enter_dispatcher)(void);
    void (*enter_helper)(void);
    uint64_t lent[GPR_COUNT]; /* See translator/x86_64/loans.h. */
};

_Static_assert(offsetof(struct switch_state, registers) == STATE_REGISTERS &&
                   offsetof(struct switch_state, registers.flags) == STATE_FLAGS &&
                   offsetof(struct switch_state, self) == STATE_SELF &&
                   offsetof(struct switch_state, engine_stack) == STATE_ENGINE_STACK &&
                   offsetof(struct switch_state, resume) == STATE_RESUME &&
                   offsetof(struct switch_state, needs_attention) == STATE_NEEDS_ATTENTION &&
                   offsetof(struct switch_state, is_in_helper) == STATE_IS_IN_HELPER &&
                   offsetof(struct switch_state, is_stepping) == STATE_IS_STEPPING,
               "layout.h is out of date");

/* What the kernel tells a handler about a fault, besides its siginfo. */
struct fault_details {
    uint64_t error;
    uint64_t trap;
    uint64_t address;
};

struct system_call {
    long number;
    uint64_t arguments[6];
};

#define STACK_POINTER(thread) ((thread)->machine.registers.general[RSP])
#define PROGRAM_COUNTER(thread) ((thread)->machine.registers.pc)

/* At the entry of a function. */
static inline uint64_t registers_argument(const struct registers *registers, unsigned index)
{
    static const uint8_t order[] = {RDI, RSI, RDX, RCX, R8, R9};
    return registers->general[order[index]];
}

/* After a function or a system call. */
static inline uint64_t registers_result(const struct registers *registers)
{
    return registers->general[RAX];
}

static inline struct system_call registers_system_call(const struct registers *registers)
{
    const uint64_t *general = registers->general;
    return (struct system_call){
        (int)general[RAX],
        {general[RDI], general[RSI], general[RDX], general[R10], general[R8], general[R9]}};
}

/* Leaves the registers as the processor and the kernel would. */
static inline void registers_finish_system_call(struct registers *registers, long result)
{
    registers->general[RAX] = (uint64_t)result;
    registers->general[RCX] = registers->pc;
    registers->general[R11] = registers->flags;
}
