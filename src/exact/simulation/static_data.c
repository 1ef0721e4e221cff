#include "exact/simulation/static_data.h"

#include "base/thread_locals.h"
#include "exact/runtime/failure.h"
#include "exact/runtime/text.h"
#include "exact/simulation/owners.h"

enum {
    LEAST_SIZE = 64,
    /* A stripped library lists thousands of small tables, and none of the user's arrays. */
    LEAST_EXPORTED_SIZE = 1024,
    CUT_LIMIT = 1 << 14,
    MOST_SLICES = 256,
    LEAST_SLICE = 4096,
    DWARF_ADDRESS = 0x03,
    DWARF_PLUS_CONSTANT = 0x23,
};

/* The translator lock guards these. */
static struct static_piece *pieces;
static uint32_t next_owner = FIRST_STATIC_OWNER;

/* Each thread has these below its thread pointer: first the program's, then its libraries'. They
 * are fixed before the second thread starts. */
static struct {
    uint64_t program_size, all_size;
    uint32_t first_owner, end_owner; /* Of the program's pieces. */
    bool is_fixed;
} thread_locals;

const struct static_piece *static_piece_of(uint32_t owner)
{
    return &pieces[owner];
}

static void add_piece(const struct module *module, uint64_t start, uint64_t size)
{
    uint32_t owner = next_owner < FIRST_HEAP_OWNER ? next_owner++ : OWNER_UNKNOWN;
    pieces[owner] = (struct static_piece){{module, start}, size};
    if (start < THREAD_LOCAL_BASE)
        claim_addresses((struct address_range){module->bias + start, size}, owner);
}

static bool may_be_common_block(const struct elf_file *file, const Elf64_Shdr *section,
                                const Elf64_Sym *symbol)
{
    const char *name = elf_text(file, section->sh_link, symbol->st_name);
    bool is_cpp = text_after(name, "_Z");
    while (name[0] && name[1])
        name++;
    return !is_cpp && *name == '_';
}

/* Adds those of `type`. Returns the span of the COMMON blocks among them. */
static struct address_range add_symbols(const struct module *module, const struct elf_file *file,
                                        const Elf64_Shdr *section, unsigned type)
{
    uint64_t least = section->sh_type == SHT_SYMTAB ? LEAST_SIZE : LEAST_EXPORTED_SIZE;
    uint64_t low = UINT64_MAX, high = 0;
    struct byte_reader table = elf_range(file, section->sh_offset, section->sh_size);
    for (const Elf64_Sym *symbol; (symbol = (const void *)bytes_take(&table, sizeof *symbol));) {
        if (ELF64_ST_TYPE(symbol->st_info) != type || symbol->st_shndx == SHN_UNDEF ||
            symbol->st_shndx == SHN_ABS || symbol->st_size < least)
            continue;
        add_piece(module, symbol->st_value + (type == STT_TLS ? THREAD_LOCAL_BASE : 0),
                  symbol->st_size);
        if (may_be_common_block(file, section, symbol)) {
            uint64_t end = symbol->st_value + symbol->st_size;
            low = symbol->st_value < low ? symbol->st_value : low;
            high = end > high ? end : high;
        }
    }
    return (struct address_range){low, high > low ? high - low : 0};
}

/* Makes `address` the start of a piece, unless it is one or lies in no variable. */
static void cut_at(const struct module *module, uint32_t rest, uint64_t address)
{
    uint32_t owner = owner_of_address(module->bias + address);
    if (owner <= rest || owner >= next_owner)
        return;
    struct static_piece *piece = &pieces[owner];
    uint64_t kept = address - piece->start.address;
    if (kept == 0 || kept >= piece->size)
        return;
    add_piece(module, address, piece->size - kept);
    piece->size = kept;
}

/* A COMMON block is one symbol, and only DWARF tells its members. Each has a location that is an
 * address, so it is enough to look for those bytes: a chance match only makes a piece more. */
static void cut_common_blocks(const struct module *module, uint32_t rest, struct byte_reader dwarf,
                              struct address_range blocks)
{
    for (uint32_t limit = next_owner + CUT_LIMIT; bytes_left(&dwarf) > 0 && next_owner < limit;) {
        if (*dwarf.next++ != DWARF_ADDRESS)
            continue;
        struct byte_reader location = dwarf;
        uint64_t address = bytes_fixed(&location, sizeof address);
        if (!range_holds(blocks, address))
            continue;
        cut_at(module, rest, address);
        if (bytes_fixed(&location, 1) == DWARF_PLUS_CONSTANT)
            cut_at(module, rest, address + bytes_number(&location));
    }
}

/* For data whose variables are described where the engine cannot read: in a compressed section or
 * another file. The reader names each slice that lies within one variable. */
static void add_slices(const struct module *module, struct address_range range)
{
    const uint64_t step = (range.size / MOST_SLICES + LEAST_SLICE) & -(uint64_t)LEAST_SLICE;
    for (uint64_t done = 0; range.size > step && done < range.size; done += step)
        add_piece(module, range.start + done, range.size - done < step ? range.size - done : step);
}

/* `rest` is the module's first piece. */
static void divide_common_blocks(const struct module *module, uint32_t rest,
                                 struct byte_reader dwarf, struct address_range blocks)
{
    const uint32_t end = next_owner;
    cut_common_blocks(module, rest, dwarf, blocks);
    const bool is_described = next_owner > end;
    for (uint32_t owner = rest + 1; !is_described && owner < end && next_owner < end + CUT_LIMIT;
         owner++) {
        if (range_holds(blocks, pieces[owner].start.address))
            add_slices(module,
                       (struct address_range){pieces[owner].start.address, pieces[owner].size});
    }
}

/* From the first segment that has all of `flags` to the last. */
static struct address_range loaded_range(const struct elf_file *file, uint32_t flags)
{
    struct address_range range = {0};
    for (const Elf64_Phdr *segment = file->segments; segment < file->segments + file->segment_count;
         segment++) {
        if (segment->p_type != PT_LOAD || (segment->p_flags & flags) != flags)
            continue;
        range.start = range.size ? range.start : segment->p_vaddr;
        range.size = segment->p_vaddr + segment->p_memsz - range.start;
    }
    return range;
}

static void add_thread_locals(const struct module *module, const struct elf_file *file,
                              const Elf64_Shdr *symbols)
{
    for (const Elf64_Phdr *segment = file->segments; segment < file->segments + file->segment_count;
         segment++) {
        if (segment->p_type != PT_TLS || thread_locals.is_fixed)
            continue;
        thread_locals.all_size += segment->p_memsz;
        if (module->record.kind != MODULE_PROGRAM || !symbols)
            continue;
        const uint64_t alignment = segment->p_align ?: 1;
        thread_locals.program_size = (segment->p_memsz + alignment - 1) & -alignment;
        thread_locals.first_owner = next_owner;
        add_symbols(module, file, symbols, STT_TLS);
        thread_locals.end_owner = next_owner;
    }
}

void claim_thread_locals(uint64_t thread_pointer)
{
    if (thread_pointer == 0)
        return;
    if (!thread_locals.is_fixed) {
        /* The loader allocates the first thread's. Those of the others lie in their stacks. */
        claim_addresses(
            (struct address_range){thread_pointer - thread_locals.all_size, thread_locals.all_size},
            OWNER_STACK);
        thread_locals.is_fixed = true;
    }
    const uint64_t bias = thread_pointer - thread_locals.program_size - THREAD_LOCAL_BASE;
    for (uint32_t owner = thread_locals.first_owner; owner < thread_locals.end_owner; owner++)
        claim_addresses(
            (struct address_range){bias + pieces[owner].start.address, pieces[owner].size}, owner);
}

void claim_static_data(const struct module *module, const struct elf_file *file)
{
    if (!pieces)
        pieces = must_map(FIRST_HEAP_OWNER * sizeof *pieces);
    const Elf64_Shdr *symbols = NULL;
    struct byte_reader dwarf = {0};
    bool has_debug_file = false;
    for (const Elf64_Shdr *section = file->sections; section < file->sections + file->section_count;
         section++) {
        const char *name = elf_text(file, file->header->e_shstrndx, section->sh_name);
        if (section->sh_type == SHT_SYMTAB || (section->sh_type == SHT_DYNSYM && !symbols))
            symbols = section;
        if (text_equal(name, ".debug_info"))
            dwarf = elf_range(file, section->sh_offset, section->sh_size);
        has_debug_file |= text_equal(name, ".gnu_debuglink");
    }
    uint32_t rest = next_owner;
    struct address_range whole = loaded_range(file, 0);
    add_piece(module, whole.start, whole.size);
    const bool is_stripped = !symbols || symbols->sh_type != SHT_SYMTAB;
    if (is_stripped && has_debug_file && module->record.kind == MODULE_PROGRAM)
        add_slices(module, loaded_range(file, PF_W));
    struct address_range blocks =
        symbols ? add_symbols(module, file, symbols, STT_OBJECT) : (struct address_range){0};
    if (blocks.size > 0 && (has_debug_file || bytes_left(&dwarf) > 0))
        divide_common_blocks(module, rest, dwarf, blocks);
    add_thread_locals(module, file, symbols);
}
