#include <sys/syscall.h>

    .section .text.call_on_stack, "ax", @progbits
    .globl call_on_stack
    .hidden call_on_stack
    .type call_on_stack, @function
call_on_stack:
    .cfi_startproc
    push %rbp
    .cfi_def_cfa_offset 16
    .cfi_offset %rbp, -16
    mov %rsp, %rbp
    .cfi_def_cfa_register %rbp
    mov %rdx, %rsp
    call *%rsi
    leave
    .cfi_def_cfa %rsp, 8
    ret
    .cfi_endproc
    .size call_on_stack, . - call_on_stack

    .section .text.call_in_clone, "ax", @progbits
    .globl call_in_clone
    .hidden call_in_clone
    .type call_in_clone, @function
call_in_clone:
    .cfi_startproc
    mov %rdi, %r8 /* These flags make clone ignore its last three arguments. */
    mov %rsi, %r9
    mov %rdx, %rdi
    xor %esi, %esi
    mov $SYS_clone, %eax
    syscall
    test %rax, %rax
    jz 1f
    ret
1:  .cfi_undefined %rip
    and $-16, %rsp
    mov %r8, %rdi
    call *%r9
    xor %edi, %edi
    mov $SYS_exit, %eax
    syscall
    .cfi_endproc
    .size call_in_clone, . - call_in_clone

    .section .note.GNU-stack, "", @progbits
