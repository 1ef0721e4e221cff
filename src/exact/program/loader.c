#include "exact/program/loader.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>

#include "base/syscall.h"
#include "base/text.h"
#include "exact/program/guest_memory.h"
#include "exact/program/regions.h"
#include "exact/runtime/failure.h"
#include "exact/runtime/files.h"
#include "exact/runtime/process.h"
#include "exact/runtime/thread.h"

static uint64_t page_down(uint64_t address)
{
    return address & -(uint64_t)PAGE_BYTES;
}

static uint64_t page_up(uint64_t address)
{
    return page_down(address + PAGE_BYTES - 1);
}

static uint64_t map(uint64_t address, uint64_t size, int protection, int flags, int descriptor,
                    uint64_t offset)
{
    long result =
        raw_syscall(SYS_mmap, address, size, protection, MAP_PRIVATE | flags, descriptor, offset);
    if (syscall_failed(result)) {
        give_up("cannot map %lu bytes of %s (error %lu).\nCheck that it runs without sonde, and "
                "raise `ulimit -v`.",
                size, program.executable, (uint64_t)-result);
    }
    return (uint64_t)result;
}

/* Returns the bias. */
static uint64_t reserve(const struct elf_file *file)
{
    uint64_t low = UINT64_MAX, high = 0, alignment = PAGE_BYTES;
    for (unsigned index = 0; index < file->segment_count; index++) {
        const Elf64_Phdr *segment = &file->segments[index];
        if (segment->p_type != PT_LOAD)
            continue;
        uint64_t end = page_up(segment->p_vaddr + segment->p_memsz);
        low = page_down(segment->p_vaddr < low ? segment->p_vaddr : low);
        high = end > high ? end : high;
        alignment = segment->p_align > alignment ? segment->p_align : alignment;
    }
    const int flags = MAP_ANONYMOUS | MAP_NORESERVE;
    if (file->header->e_type == ET_DYN) {
        uint64_t start = map(0, high - low + alignment - PAGE_BYTES, PROT_NONE, flags, -1, 0);
        return (start - low + alignment - 1) & -alignment;
    }
    if (map(low, high - low, PROT_NONE, flags, -1, 0) != low) {
        give_up("%s must be at address 0x%lx, where the exact engine is.\nLink it with -pie.",
                program.executable, low);
    }
    return 0;
}

static void map_segment(int descriptor, const Elf64_Phdr *segment, uint64_t bias)
{
    int protection = (segment->p_flags & PF_R ? PROT_READ : 0) |
                     (segment->p_flags & PF_W ? PROT_WRITE : 0) |
                     (segment->p_flags & PF_X ? PROT_EXEC : 0);
    uint64_t start = page_down(bias + segment->p_vaddr);
    uint64_t file_end = bias + segment->p_vaddr + segment->p_filesz;
    uint64_t end = page_up(bias + segment->p_vaddr + segment->p_memsz);
    uint64_t offset = page_down(segment->p_offset);
    if (segment->p_filesz > 0) {
        struct address_range range = {start, page_up(file_end) - start};
        map(start, range.size, protection, MAP_FIXED, descriptor, offset);
        if (segment->p_memsz > segment->p_filesz && (protection & PROT_WRITE))
            memset((void *)file_end, 0, page_up(file_end) - file_end);
        for (struct region covered; region_take(range, &covered);)
            continue;
        if (protection & PROT_EXEC) {
            region_add((struct region){range, module_of_file(descriptor, start, offset),
                                       .is_volatile = protection & PROT_WRITE});
        }
        start += range.size;
    }
    if (end > start)
        map(start, end - start, protection, MAP_FIXED | MAP_ANONYMOUS, -1, 0);
}

/* Returns the bias. The caller unmaps the file. */
static uint64_t map_file(int descriptor, struct elf_file *file)
{
    if (!elf_open(file, file_map(descriptor))) {
        complain("%s or its dynamic linker is not an x86-64 program.", program.executable);
        leave_process(EXIT_CANNOT_RUN);
    }
    uint64_t bias = reserve(file);
    for (unsigned index = 0; index < file->segment_count; index++) {
        if (file->segments[index].p_type == PT_LOAD)
            map_segment(descriptor, &file->segments[index], bias);
    }
    file_close(descriptor);
    return bias;
}

static uint64_t headers_address(const struct elf_file *file)
{
    uint64_t offset = file->header->e_phoff;
    for (unsigned index = 0; index < file->segment_count; index++) {
        const Elf64_Phdr *segment = &file->segments[index];
        if (segment->p_type == PT_LOAD && offset - segment->p_offset < segment->p_filesz)
            return segment->p_vaddr + offset - segment->p_offset;
    }
    return 0;
}

/* Nested functions in C and Fortran put code there. */
static void make_stack_executable(void)
{
    uint64_t top = page_down((uint64_t)program.arguments);
    raw_syscall(SYS_mprotect, top, PAGE_BYTES, PROT_READ | PROT_WRITE | PROT_EXEC | PROT_GROWSDOWN);
}

struct loaded_program load_program(int descriptor)
{
    struct elf_file file;
    uint64_t bias = map_file(descriptor, &file);
    struct loaded_program loaded = {
        .first_instruction = bias + file.header->e_entry,
        .entry = bias + file.header->e_entry,
        .headers = bias + headers_address(&file),
        .header_count = file.segment_count,
    };
    const Elf64_Phdr *stack = elf_segment(&file, PT_GNU_STACK);
    if (stack && (stack->p_flags & PF_X))
        make_stack_executable();
    if (elf_interpreter(&file)) {
        struct elf_file linker;
        loaded.linker_base = map_file(file_open(elf_interpreter(&file), O_RDONLY), &linker);
        loaded.first_instruction = loaded.linker_base + linker.header->e_entry;
        file_unmap(linker.contents);
    }
    file_unmap(file.contents);
    return loaded;
}

size_t start_block_words(const struct start_block *block)
{
    size_t entries = 1;
    while (block->engine_vector[entries - 1].a_type != AT_NULL)
        entries++;
    return 1 + count_texts(block->arguments) + 1 + count_texts(block->environment) + 1 +
           2 * entries;
}

static uint64_t *put_texts(uint64_t *words, const char *const *texts)
{
    do
        *words++ = (uint64_t)*texts;
    while (*texts++);
    return words;
}

static uint64_t auxiliary_value(const Elf64_auxv_t *entry, const struct start_block *block,
                                const struct loaded_program *loaded)
{
    switch (entry->a_type) {
    case AT_PHDR:
        return loaded->headers;
    case AT_PHNUM:
        return loaded->header_count;
    case AT_ENTRY:
        return loaded->entry;
    case AT_BASE:
        return loaded->linker_base;
    case AT_EXECFN:
        return (uint64_t)block->name;
    default:
        return entry->a_un.a_val;
    }
}

void start_block_write(const struct start_block *block, const struct loaded_program *loaded,
                       uint64_t *words)
{
    *words++ = count_texts(block->arguments);
    words = put_texts(put_texts(words, block->arguments), block->environment);
    const Elf64_auxv_t *entry = block->engine_vector;
    do {
        *words++ = entry->a_type;
        *words++ = auxiliary_value(entry, block, loaded);
    } while (entry++->a_type != AT_NULL);
}
