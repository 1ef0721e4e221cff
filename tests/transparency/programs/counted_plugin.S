/* NAME(count) goes round a loop of two instructions, ROUNDS times count times. */
    .text
    .globl NAME
    .type NAME, @function
NAME:
    imul $(ROUNDS), %edi, %eax
1:  dec %eax
    jnz 1b
    ret
    .size NAME, . - NAME
    .section .note.GNU-stack, "", @progbits
