/* Loops whose diagnosis is known on paper. Each makes 100 passes over `data`. */
.intel_syntax noprefix
.macro loop name
.type \name, @function
\name:
    lea rdi, [rip + data]
    mov esi, 80
    xor eax, eax
    pxor xmm0, xmm0
1:
.endm
.macro end name
    inc rax
    cmp rax, 100
    jne 1b
    ret
.size \name, . - \name
.endm

.text
loop walks
    movsd xmm1, [rdi + 8 * rax]
    lea rcx, [rax + 2 * rax]
    shl rcx, 5
    movsd [rdi + rcx + 1024], xmm1
    mov rdx, rax
    imul rdx, rsi
    mov rdx, [rdi + rdx]
    movsd xmm2, [rdi + 8 * rdx]
    movsd xmm3, [rdi]
end walks

loop spilled_sum
    movsd xmm1, [rsp - 8]
    sqrtsd xmm0, [rdi + 8 * rax]
    addsd xmm1, xmm0
    movsd [rsp - 8], xmm1
end spilled_sum

loop through_memory
    movsd xmm1, [rdi + 8 * rax]
    mulsd xmm1, xmm1
    movsd [rdi + 8 * rax + 8], xmm1
end through_memory

loop reads_ahead
    cvtsi2sd xmm2, rsi
    movsd xmm1, [rdi + 8 * rax + 8]
    divsd xmm1, xmm2
    movsd [rdi + 8 * rax], xmm1
end reads_ahead

.globl main
.type main, @function
main:
    call walks
    call spilled_sum
    call through_memory
    call reads_ahead
    xor eax, eax
    ret
.size main, . - main

.lcomm data, 16384
.section .note.GNU-stack, "", @progbits
