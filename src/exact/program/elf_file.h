/* Checked access to an ELF file in memory, which may be damaged or no ELF file at all. */
#pragma once

#include <elf.h>

#include "base/bytes.h"

struct elf_file {
    struct byte_span contents;
    const Elf64_Ehdr *header;
    const Elf64_Phdr *segments;
    const Elf64_Shdr *sections;
    unsigned segment_count;
    unsigned section_count;
};

/* Returns false unless it is an x86-64 program or library. */
bool elf_open(struct elf_file *file, struct byte_span contents);

/* Empty if that is not all within the file. */
struct byte_reader elf_range(const struct elf_file *file, uint64_t offset, uint64_t size);

/* The first segment of a type, or NULL. */
const Elf64_Phdr *elf_segment(const struct elf_file *file, uint32_t type);

/* Empty if there is no such text. */
const char *elf_text(const struct elf_file *file, unsigned section, uint64_t offset);

/* The path of the dynamic linker; NULL for a static program. */
const char *elf_interpreter(const struct elf_file *file);

struct byte_span elf_build_id(const struct elf_file *file);
