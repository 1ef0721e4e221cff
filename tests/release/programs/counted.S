/* Recorded in the stored profiles: 1,000 calls of three instructions, each reading a new line. */
    .globl _start
    .type _start, @function
_start:
    mov $1000, %ecx
    lea lines(%rip), %rsi
1:  call leaf
    dec %ecx
    jnz 1b
    mov $60, %eax
    xor %edi, %edi
    syscall
    .size _start, . - _start

    .type leaf, @function
leaf:
    addsd (%rsi), %xmm0
    add $64, %rsi
    ret
    .size leaf, . - leaf

    .bss
    .balign 64
lines:
    .zero 64000
