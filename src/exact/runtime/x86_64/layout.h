/* Offsets in `struct switch_state`, for assembly. registers.h checks them. */
#pragma once

#define STATE_REGISTERS 16
#define STATE_FLAGS 144
#define STATE_SELF 160
#define STATE_ENGINE_STACK 168
#define STATE_RESUME 176
#define STATE_NEEDS_ATTENTION 184
#define STATE_IS_IN_HELPER 185
#define STATE_IS_STEPPING 186

#define FLAG_TRAP 0x100
#define FLAG_DIRECTION 0x400
#define FLAG_ALIGNMENT_CHECK 0x40000
#define FLAG_IDENTIFICATION 0x200000
#define FLAG_OVERFLOW_BIT 11

/* No system call returns this. */
#define SYSCALL_NOT_MADE (-513)
