/* The engines' private copies of what compilers call on their own. The C library's use vector
 * registers, and may be replaced by a program's or a sanitizer's. Nothing else links these. */

.macro function name
    .section .text.\name, "ax", @progbits
    .globl \name
    .hidden \name
    .type \name, @function
\name:
    .cfi_startproc
.endm

.macro end name
    ret
    .cfi_endproc
    .size \name, . - \name
.endm

function memcpy
    mov %rdi, %rax
    mov %rdx, %rcx
    rep movsb
end memcpy

function memmove
    mov %rdi, %rax
    sub %rsi, %rax
    cmp %rdx, %rax
    jae memcpy
    jmp 2f
1:  movzbl (%rsi, %rdx), %eax
    mov %al, (%rdi, %rdx)
2:  dec %rdx
    jns 1b
    mov %rdi, %rax
end memmove

function memset
    mov %rdi, %r8
    mov %esi, %eax
    mov %rdx, %rcx
    rep stosb
    mov %r8, %rax
end memset

function memcmp
    xor %eax, %eax
    xor %ecx, %ecx
1:  cmp %rdx, %rcx
    je 2f
    movzbl (%rdi, %rcx), %eax
    movzbl (%rsi, %rcx), %r8d
    inc %rcx
    sub %r8d, %eax
    jz 1b
2:
end memcmp

function strlen
    mov $-1, %rax
1:  inc %rax
    cmpb $0, (%rdi, %rax)
    jne 1b
end strlen

    .section .note.GNU-stack, "", @progbits
