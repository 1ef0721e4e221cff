/* The routines that compilers call on their own, without the vector registers that the C
 * library's would overwrite. They are hidden, so Zydis still uses the library's. */

.macro function name
    .globl \name
    .hidden \name
    .type \name, @function
\name:
.endm

    .text

function memmove
    mov %rdi, %rax
    sub %rsi, %rax
    cmp %rdx, %rax
    jae memcpy
1:  movzbl -1(%rsi, %rdx), %ecx
    mov %cl, -1(%rdi, %rdx)
    dec %rdx
    jnz 1b
    mov %rdi, %rax
    ret

function memcpy
    mov %rdi, %rax
    mov %rdx, %rcx
    rep movsb
    ret

function memset
    mov %rdx, %rcx
    mov %rdi, %rdx
    mov %esi, %eax
    rep stosb
    mov %rdx, %rax
    ret

function memcmp
    xor %eax, %eax
    xor %ecx, %ecx
1:  cmp %rcx, %rdx
    je 2f
    movzbl (%rdi, %rcx), %eax
    movzbl (%rsi, %rcx), %r8d
    inc %rcx
    sub %r8d, %eax
    jz 1b
2:  ret

function strlen
    mov $-1, %rax
1:  inc %rax
    cmpb $0, (%rdi, %rax)
    jne 1b
    ret

    .section .note.GNU-stack, "", @progbits
