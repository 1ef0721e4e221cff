#define RED_ZONE 128
#define VECTOR_STATE 0xe7 /* x87, SSE, AVX and AVX-512. */
#define VECTOR_STATE_SIZE 2752
#define SAVED rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11
#define SAVED_BACKWARDS r11, r10, r9, r8, rdi, rsi, rdx, rcx, rax

        .macro private name
        .globl \name
        .hidden \name
\name:
        .endm

/* Each detour is a copy of this, near the code that jumps to it. */
        .section .rodata.detour_model, "a"
        private detour_model
        lea -RED_ZONE(%rsp), %rsp
        pushq 1f(%rip)
        call *2f(%rip)
        lea RED_ZONE + 8(%rsp), %rsp
        private detour_model_jump
        .skip 5
1:      private detour_model_number
        .quad 0
2:      private detour_model_handler
        .quad 0
        private detour_model_end

        .section .text.detour_handler, "ax", @progbits
        .type detour_handler, @function
        private detour_handler
        .cfi_startproc
        .cfi_undefined rip
        endbr64
        push %rbp
        mov %rsp, %rbp
        pushfq
        .irp register, SAVED
        push %\register
        .endr
        push %rbx
        mov %rsp, %rbx
        sub $VECTOR_STATE_SIZE, %rsp
        and $-64, %rsp
        /* xrstor refuses a header with anything in its unused part. */
        .irp offset, 512, 520, 528, 536, 544, 552, 560, 568
        movq $0, \offset(%rsp)
        .endr
        mov $VECTOR_STATE, %eax
        xor %edx, %edx
        cmpb $0, detour_has_xsave(%rip)
        je 1f
        xsave64 (%rsp)
        jmp 2f
1:      fxsave64 (%rsp)
2:      cld
        mov 16(%rbp), %edi
        call detour_reached
        mov $VECTOR_STATE, %eax
        xor %edx, %edx
        cmpb $0, detour_has_xsave(%rip)
        je 3f
        xrstor64 (%rsp)
        jmp 4f
3:      fxrstor64 (%rsp)
4:      mov %rbx, %rsp
        pop %rbx
        .irp register, SAVED_BACKWARDS
        pop %\register
        .endr
        popfq
        pop %rbp
        ret
        .cfi_endproc
        .size detour_handler, . - detour_handler

        .section .note.GNU-stack, "", @progbits
