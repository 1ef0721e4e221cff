/* Hand-written functions, each with a loop of a known length. */
    .intel_syntax noprefix
    .text

#define SPIN(count) mov ecx, count; 1: dec ecx; jnz 1b

    .globl main
    .type main, @function
main:
    .cfi_startproc
    push rax
    .cfi_adjust_cfa_offset 8
    call early_label
    call .Lnameless
    call no_unwind_data
    call public
    pop rax
    .cfi_adjust_cfa_offset -8
    xor eax, eax
    ret
    .cfi_endproc
    .size main, . - main

/* No size, and its unwind entry starts 4 bytes late. */
early_label:
    .nops 4
    .cfi_startproc
    SPIN(1000)
    ret
    .cfi_endproc

/* Only an unwind entry, right after a label without a size. */
.Lnameless:
    .cfi_startproc
    SPIN(2000)
    ret
    .cfi_endproc

no_unwind_data:
    SPIN(3000)
    ret

    .globl __public_internal, public, public64
    .type __public_internal, @function
    .type public, @function
    .type public64, @function
__public_internal:
public64:
public:
    SPIN(4000)
inner_label:
    SPIN(1000)
    ret
    .size __public_internal, . - public
    .size public, . - public
    .size public64, . - public

    .section .note.GNU-stack, "", @progbits
