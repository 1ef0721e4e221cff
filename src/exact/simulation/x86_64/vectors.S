/* Reads the program's vector and mask registers, which stay in place while the engine runs.
 * Each routine jumps into a table with an entry of ENTRY_SIZE bytes per register. */
#define ENTRY_SIZE 8

.macro routine name
    .globl \name
    .hidden \name
\name:
.endm

.macro enter table, other_table
    lea \table(%rip), %rax
    lea \other_table(%rip), %rcx
    test %sil, %sil
    cmovnz %rcx, %rax
    mov %edi, %edi
    lea (%rax,%rdi,ENTRY_SIZE), %rax
    jmp *%rax
.endm

.macro table name, operation, register, destination, count
    .balign ENTRY_SIZE
\name:
    .irp number, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
        .if \number < \count
            \operation %\register\number, \destination
            ret
            .balign ENTRY_SIZE
        .endif
    .endr
.endm

    .text

routine read_vector_register
    enter .Lymm, .Lzmm
routine read_mask_register
    enter .Lnarrow_masks, .Lwide_masks

    table .Lymm, vmovups, ymm, (%rdx), 16
    table .Lzmm, vmovups, zmm, (%rdx), 32
    table .Lnarrow_masks, kmovw, k, %eax, 8
    table .Lwide_masks, kmovq, k, %rax, 8

    .section .note.GNU-stack, "", @progbits
