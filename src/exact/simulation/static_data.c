#include "exact/simulation/static_data.h"

#include "exact/runtime/failure.h"
#include "exact/runtime/text.h"
#include "exact/simulation/owners.h"

enum {
    LEAST_SIZE = 64,
    /* A stripped library lists thousands of small tables, and none of the user's arrays. */
    LEAST_EXPORTED_SIZE = 1024,
    CUT_LIMIT = 1 << 14,
    DWARF_ADDRESS = 0x03,
    DWARF_PLUS_CONSTANT = 0x23,
};

/* The translator lock guards these. */
static struct static_piece *pieces;
static uint32_t next_owner = FIRST_STATIC_OWNER;

const struct static_piece *static_piece_of(uint32_t owner)
{
    return &pieces[owner];
}

static void add_piece(const struct module *module, uint64_t start, uint64_t size)
{
    uint32_t owner = next_owner < FIRST_HEAP_OWNER ? next_owner++ : OWNER_UNKNOWN;
    pieces[owner] = (struct static_piece){{module, start}, size};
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

/* Returns the span of the COMMON blocks among them. */
static struct address_range add_symbols(const struct module *module, const struct elf_file *file,
                                        const Elf64_Shdr *section)
{
    uint64_t least = section->sh_type == SHT_SYMTAB ? LEAST_SIZE : LEAST_EXPORTED_SIZE;
    uint64_t low = UINT64_MAX, high = 0;
    struct byte_reader table = elf_range(file, section->sh_offset, section->sh_size);
    for (const Elf64_Sym *symbol; (symbol = (const void *)bytes_take(&table, sizeof *symbol));) {
        if (ELF64_ST_TYPE(symbol->st_info) != STT_OBJECT || symbol->st_shndx == SHN_UNDEF ||
            symbol->st_shndx == SHN_ABS || symbol->st_size < least)
            continue;
        add_piece(module, symbol->st_value, symbol->st_size);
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

static struct address_range loaded_range(const struct elf_file *file)
{
    struct address_range range = {0};
    for (const Elf64_Phdr *segment = file->segments; segment < file->segments + file->segment_count;
         segment++) {
        if (segment->p_type != PT_LOAD)
            continue;
        range.start = range.size ? range.start : segment->p_vaddr;
        range.size = segment->p_vaddr + segment->p_memsz - range.start;
    }
    return range;
}

void claim_static_data(const struct module *module, const struct elf_file *file)
{
    if (!pieces)
        pieces = must_map(FIRST_HEAP_OWNER * sizeof *pieces);
    const Elf64_Shdr *symbols = NULL, *dwarf = NULL;
    for (const Elf64_Shdr *section = file->sections; section < file->sections + file->section_count;
         section++) {
        if (section->sh_type == SHT_SYMTAB || (section->sh_type == SHT_DYNSYM && !symbols))
            symbols = section;
        if (text_equal(elf_text(file, file->header->e_shstrndx, section->sh_name), ".debug_info"))
            dwarf = section;
    }
    uint32_t rest = next_owner;
    struct address_range whole = loaded_range(file);
    add_piece(module, whole.start, whole.size);
    struct address_range blocks =
        symbols ? add_symbols(module, file, symbols) : (struct address_range){0};
    if (blocks.size > 0 && dwarf)
        cut_common_blocks(module, rest, elf_range(file, dwarf->sh_offset, dwarf->sh_size), blocks);
}
