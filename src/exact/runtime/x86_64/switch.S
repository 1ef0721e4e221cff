/* See switch.h. */
#include <sys/syscall.h>

#include "exact/runtime/x86_64/layout.h"

#define SAVED_RSP (STATE_REGISTERS + 4 * 8)

.macro label name
    .globl \name
    .hidden \name
\name:
.endm

.macro each_register action
    .set slot, STATE_REGISTERS
    .irp register, rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15
        .if slot != SAVED_RSP
            \action %\register
        .endif
        .set slot, slot + 8
    .endr
.endm

.macro save register
    mov \register, %gs:slot
.endm

.macro restore register
    mov %gs:slot, \register
.endm

/* Compiled code needs these two flags clear. Old tests of the processor set the second. */
#define FLAGS_FOR_PROGRAM_ONLY (FLAG_DIRECTION | FLAG_ALIGNMENT_CHECK)

.macro clear_program_flags
    pushfq
    andq $~FLAGS_FOR_PROGRAM_ONLY, (%rsp)
    popfq
.endm

.macro enter_engine function
    mov %rsp, %gs:SAVED_RSP
    mov %gs:STATE_ENGINE_STACK, %rsp
    pushfq
    popq %gs:STATE_FLAGS
    each_register save
    testl $FLAGS_FOR_PROGRAM_ONLY, %gs:STATE_FLAGS
    jz 1f
    clear_program_flags
1:  mov %gs:STATE_SELF, %rdi
    call \function
.endm

.macro load_system_call
    mov (%rdi), %rax
    mov 16(%rdi), %rsi
    mov 24(%rdi), %rdx
    mov 32(%rdi), %r10
    mov 40(%rdi), %r8
    mov 48(%rdi), %r9
    mov 8(%rdi), %rdi
.endm

    .text

label switch_from_helper
    movb $1, %gs:STATE_IS_IN_HELPER
    enter_engine dispatch_helper
    jmp .Lleave

label switch_to_program
    movb $0, %gs:STATE_IS_IN_HELPER
    mov %gs:STATE_ENGINE_STACK, %rsp
    clear_program_flags
    mov %gs:STATE_SELF, %rdi
    call dispatch_resume
    jmp .Lleave

label switch_from_exit
    movb $0, %gs:STATE_IS_IN_HELPER
    enter_engine dispatch_exit
.Lleave:
    mov %rax, %gs:STATE_RESUME
label switch_leaving
    cmpb $0, %gs:STATE_NEEDS_ATTENTION
    jne .Lattend
    mov %gs:STATE_FLAGS, %ecx
    test $FLAGS_FOR_PROGRAM_ONLY, %ecx
    jz 1f
    mov %gs:STATE_ENGINE_STACK, %rsp
    push %rcx
    popfq
    /* For the usual flags, this is several times faster than popf. */
1:  bt $FLAG_OVERFLOW_BIT, %ecx
    setc %al
    mov %cl, %ah
    add $0x7f, %al
    sahf
    each_register restore
    mov %gs:SAVED_RSP, %rsp
    jmp *%gs:STATE_RESUME
label switch_left

.Lattend:
    cmpb $0, %gs:STATE_IS_IN_HELPER
    je switch_to_program
    /* A helper returns to the middle of some sequence, so step from there to its end. */
    mov %gs:STATE_ENGINE_STACK, %rsp
    clear_program_flags
    mov %gs:STATE_SELF, %rdi
    call signals_hold
    movb $1, %gs:STATE_IS_STEPPING
    pushq %gs:STATE_FLAGS
    orq $FLAG_TRAP, (%rsp)
    each_register restore
    popfq
    mov %gs:SAVED_RSP, %rsp
    jmp *%gs:STATE_RESUME

/* A leak checker searches the registers and the live stack of waiting threads for pointers, so it
 * must find the program's. The resume slot is free until the engine is left. */
label interruptible_system_call
    .irp register, rbx, rbp, r12, r13, r14, r15
        push %\register
    .endr
    mov %rsp, %gs:STATE_RESUME
    load_system_call
    mov %gs:STATE_REGISTERS + 3 * 8, %rbx
    mov %gs:STATE_REGISTERS + 5 * 8, %rbp
    .irp number, 12, 13, 14, 15
        mov %gs:STATE_REGISTERS + \number * 8, %r\number
    .endr
    mov %gs:SAVED_RSP, %rsp
label system_call_pending
    cmpb $0, %gs:STATE_NEEDS_ATTENTION
    jne system_call_not_made
    syscall
label system_call_made
    mov %gs:STATE_RESUME, %rsp
    .irp register, r15, r14, r13, r12, rbp, rbx
        pop %\register
    .endr
    ret
label system_call_not_made
    mov $SYSCALL_NOT_MADE, %rax
    jmp system_call_made

label clone_onto_stack
    push %rbx
    push %r12
    push %r13
    mov %rsi, %rbx
    mov %rdx, %r12
    mov %rcx, %r13
    load_system_call
    syscall
    test %rax, %rax
    jz 1f
    pop %r13
    pop %r12
    pop %rbx
    ret
1:  mov %r13, %rdi
    mov %rsp, %rsi
    mov %rbx, %rsp
    call *%r12
    ud2

label unmap_and_exit
    mov $SYS_munmap, %eax
    syscall
    mov %edx, %edi
    mov $SYS_exit, %eax
    syscall

label guarded_start
label guarded_copy
    mov %rdx, %rcx
    rep movsb
    mov $1, %eax
    ret
label guarded_xrstor
    mov %esi, %eax
    mov %rsi, %rdx
    shr $32, %rdx
    xrstor64 (%rdi)
    mov $1, %eax
    ret
label guarded_failure
    xor %eax, %eax
    ret

label enter_handler
    clear_program_flags
    jmp on_signal

label return_from_handler
    mov $SYS_rt_sigreturn, %eax
    syscall

    .section .note.GNU-stack, "", @progbits
