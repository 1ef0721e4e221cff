/* Offsets in `struct switch_state`, for assembly. registers.h checks them. */
#pragma once

#define STATE_REGISTERS 0
#define STATE_FLAGS 128
#define STATE_SELF 144
#define STATE_ENGINE_STACK 152
#define STATE_RESUME 160
#define STATE_NEEDS_ATTENTION 168
#define STATE_IS_IN_HELPER 169
#define STATE_IS_STEPPING 170

#define FLAG_TRAP 0x100
#define FLAG_DIRECTION 0x400
#define FLAG_ALIGNMENT_CHECK 0x40000
#define FLAG_IDENTIFICATION 0x200000
#define FLAG_OVERFLOW_BIT 11

/* No system call returns this. */
#define SYSCALL_NOT_MADE (-513)
