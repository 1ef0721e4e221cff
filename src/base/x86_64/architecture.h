/* What portable code needs to know of the architecture that sonde is built for. */
#pragma once

#include <elf.h>

/* As profiles store it, and `sonde info` gives it. */
#define ARCHITECTURE_NAME "x86-64"

enum {
    ARCHITECTURE_ELF_MACHINE = EM_X86_64,
    ARCHITECTURE_JUMP_SIZE = 5, /* Of one that reaches other code in the same file. */
    /* Memory is readable or not in aligned blocks of at least this size. */
    SMALLEST_PAGE = 4096,
};

/* What mmap and mprotect align to. On other architectures it is known only at run time. */
#define PAGE_BYTES 4096
