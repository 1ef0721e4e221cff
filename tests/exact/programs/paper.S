/* Every count of this program is known on paper. It exits 0 only if the flags, the registers and
 * the red zone survive every kind of transfer. */
.macro function name
    .globl \name
    .type \name, @function
\name:
.endm

    .text
function _start
    mov $1000, %ebx
round:
    mov %ebx, %edi
call_leaf:
    call leaf
call_forward:
    call forward
    mov %ebx, %eax
    and $7, %eax
    lea cases(%rip), %rdx
dispatch:
    jmp *(%rdx, %rax, 8)
.irp number, 0, 1, 2, 3, 4, 5, 6, 7
case\number:
    jmp joined
.endr
joined:
    /* Carry and overflow must cross a call, a tail call, a return and an indirect jump. */
    mov $0x80000000, %eax
    add %eax, %eax
    mov $77, %ecx
    call *forward_pointer(%rip)
    movq $5, -8(%rsp)
    lea 1f(%rip), %rsi
    jmp *%rsi
1:  jnc fail
    jno fail
    jnz fail
    cmp $77, %ecx
    jne fail
    cmpq $5, -8(%rsp)
    jne fail
    dec %ebx
back:
    jnz round

    mov $10, %ecx
counted_loop:
    loop counted_loop

    lea buffer(%rip), %rdi
    mov $100, %ecx
    stc
fill:
    rep stosb
    jnc fail
fill_nothing:
    rep stosb
    movb $1, buffer + 6(%rip)
    lea buffer(%rip), %rdi
    mov $50, %ecx
scan_until_found:
    repe scasb
    mov $20, %ecx
scan_to_the_end:
    repe scasb

    /* The direction and alignment-check flags must survive the engine, and not upset it. */
    pushf
    orl $0x40400, (%rsp)
    popf
    jmp 1f
1:  pushf
    xorl $0x40400, (%rsp)
    testl $0x40400, (%rsp)
    jnz fail
    popf

    call 1f
1:  pop %rax
    push %rax
call_popping:
    call popping
    mov $30, %edi
call_recursive:
    call recursive
    xor %edi, %edi
leave:
    mov $60, %eax
last:
    syscall
fail:
    mov $1, %edi
    jmp leave

/* Three instructions, and one more for odd numbers. */
function leaf
    test $1, %edi
skip_odd:
    jz 1f
odd:
    nop
1:  ret

function forward
    nop
tail:
    jmp finish

function finish
    ret

function popping
    ret $8

/* Four instructions at each level but the last, which has three. */
function recursive
    dec %edi
    jz 1f
recurse:
    call recursive
1:  ret

    .data
cases:
    .quad case0, case1, case2, case3, case4, case5, case6, case7
forward_pointer:
    .quad forward
buffer:
    .zero 100

    .section .note.GNU-stack, "", @progbits
