/* Habits of assembly programmers, with no unwind data or with wrong data. */
        .text
        .globl workload
workload:
        push %rbx
        call realigns_through_rbx
        call jumps_to_kernel
        call keeps_sp_on_stack
        call has_late_entry
        call hides_its_pushes
        call may_abort
        pop %rbx
        ret

/* As OpenBLAS's kernels do. */
realigns_through_rbx:
        sub $96, %rsp
        mov %rbx, (%rsp)
        mov %rbp, 8(%rsp)
        mov %rsp, %rbx
        sub $0x7080, %rsp
        and $-4096, %rsp
        mov $3, %ebp
1:      mov $2, %eax
2:      dec %eax
        jz 3f
        jmp 2b
3:      dec %ebp
        jg 1b
        mov %rbx, %rsp
        mov (%rsp), %rbx
        mov 8(%rsp), %rbp
        add $96, %rsp
        ret

jumps_to_kernel:
        xor %eax, %eax
        jmp keeps_sp_on_stack

keeps_sp_on_stack:
        push %r12
        mov %rsp, %rax
        sub $200, %rsp
        and $-64, %rsp
        mov %rax, 16(%rsp)
        call has_late_entry
        mov 16(%rsp), %rsp
        pop %r12
        ret

has_late_entry:
        endbr64
        .cfi_startproc
        nop
        ret
        .cfi_endproc

hides_its_pushes:
        .cfi_startproc
        push $1
        push $2
        nop
        add $16, %rsp
        ret
        .cfi_endproc

may_abort:
        sub $24, %rsp
        xor %eax, %eax
        jnz 1f
        add $24, %rsp
        ret
1:      call abort@PLT
next_function:
        ret

        .section .note.GNU-stack, "", @progbits
