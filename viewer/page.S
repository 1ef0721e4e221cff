/* The bundled viewer as a C string, which is empty in a build without Node. */
    .section .rodata
    .globl viewer_page
    .hidden viewer_page
viewer_page:
#ifdef PAGE_PATH
    .incbin PAGE_PATH
#endif
    .byte 0

    .section .note.GNU-stack, "", %progbits
