/* The loops of launch/x86_64/peak_loops.h, for each width of vector. */

.macro routine name
    .globl \name
    .hidden \name
    .balign 64
\name:
.endm

.macro finish v
    .ifnb \v
    vzeroupper
    .endif
    ret
.endm

/* Twelve chains hide the latency. All values are zero, which is no slower than any other. */
.macro arithmetic name, v, register, suffix, is_fused
routine \name
    .irp number, 0,1,2,3,4,5,6,7,8,9,10,11,12
    .ifb \v
    xorpd %xmm\number, %xmm\number
    .else
    vxorpd %xmm\number, %xmm\number, %xmm\number
    .endif
    .endr
    .balign 64
1:  .if \is_fused
    .irp number, 0,1,2,3,4,5,6,7,8,9,10,11
    vfmadd231\suffix %\register\()12, %\register\()12, %\register\number
    .endr
    .else
    .irp number, 0,1,2,3,4,5,6,7,8,9,10,11
    .irp operation, mul\suffix, add\suffix
    .ifb \v
    \operation %xmm12, %xmm\number
    .else
    v\operation %\register\()12, %\register\number, %\register\number
    .endif
    .endr
    .endr
    .endif
    dec %rdi
    jnz 1b
    finish \v
.endm

.macro stream name, v, register, size, reads, writes
routine \name
    xor %eax, %eax
    .balign 64
1:  .irp number, 0,1,2,3
    .irp source, \reads
    \v\()movapd \number * \size(%\source,%rax), %\register\number
    .endr
    .if \writes
    \v\()movapd %\register\number, \number * \size(%rdi,%rax)
    .endif
    .endr
    add $4 * \size, %rax
    cmp %rcx, %rax
    jb 1b
    finish \v
.endm

.macro streams bits, v, register
    stream read_\bits, \v, \register, (\bits/8), rdi, 0
    stream update_\bits, \v, \register, (\bits/8), rdi, 1
    stream triad_\bits, \v, \register, (\bits/8), "rsi, rdx", 1
.endm

    .text

    arithmetic fused_512, v, zmm, pd, 1
    arithmetic fused_256, v, ymm, pd, 1
    arithmetic fused_scalar, v, xmm, sd, 1
    arithmetic plain_256, v, ymm, pd, 0
    arithmetic plain_128, , xmm, pd, 0
    arithmetic plain_scalar, , xmm, sd, 0
    streams 512, v, zmm
    streams 256, v, ymm
    streams 128, , xmm

    .section .note.GNU-stack, "", @progbits
