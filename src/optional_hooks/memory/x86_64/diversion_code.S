#define SAVED r11, r10, r9, r8, rcx, rax, rdx, rsi, rdi
#define SAVED_BACKWARDS rdi, rsi, rdx, rax, rcx, r8, r9, r10, r11
#define VECTORS 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15

        .macro private name
        .globl \name
        .hidden \name
\name:
        .endm

/* Each diversion begins with a copy of this. */
        .section .rodata.diversion_model, "a"
        private diversion_model
        pushq 1f(%rip)
        pushq 2f(%rip)
        jmp *3f(%rip)
        private diversion_model_addresses
1:      .quad 0
2:      .quad 0
3:      .quad 0
        private diversion_model_end

/* A compiler that sees both a function and its caller lets the caller keep values in any register
 * that the function leaves alone, and need not align the stack. */
        .section .text.diversion_entry, "ax", @progbits
        .type diversion_entry, @function
        private diversion_entry
        .cfi_startproc
        .cfi_def_cfa_offset 24
        endbr64
        push %rbp
        .cfi_def_cfa_offset 32
        .cfi_offset rbp, -32
        mov %rsp, %rbp
        .cfi_def_cfa_register rbp
        .irp register, SAVED
        push %\register
        .endr
        mov %rsp, %rdi
        sub $256, %rsp
        and $-16, %rsp
        .irp number, VECTORS
        movaps %xmm\number, 16 * \number(%rsp)
        .endr
        call *16(%rbp)
        .irp number, VECTORS
        movaps 16 * \number(%rsp), %xmm\number
        .endr
        lea -72(%rbp), %rsp
        .irp register, SAVED_BACKWARDS
        pop %\register
        .endr
        pop %rbp
        .cfi_def_cfa rsp, 24
        .cfi_restore rbp
        add $16, %rsp
        .cfi_def_cfa_offset 8
        ret
        .cfi_endproc
        .size diversion_entry, . - diversion_entry

        .section .note.GNU-stack, "", @progbits
