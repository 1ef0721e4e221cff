#include "symbols/imports.h"

#include "support/array.h"
#include "symbols/by_address.h"
#include "symbols/conventions.h"

struct slot {
    uint64_t address;
    uint64_t resolver;       /* Its address, if a resolver fills the slot. */
    uint32_t symbol;         /* Otherwise, an index into... */
    uint32_t symbol_section; /* ...this section. */
};

struct imports {
    const struct binary *binary;
    struct symbol_table *symbols;
    struct slot *slots; /* Read when first needed. */
    size_t slot_count;
    bool has_read_slots;
};

struct imports *imports_create(const struct binary *binary, struct symbol_table *symbols)
{
    struct imports *imports = g_new(struct imports, 1);
    *imports = (struct imports){.binary = binary, .symbols = symbols};
    return imports;
}

void imports_destroy(struct imports *imports)
{
    g_free(imports->slots);
    g_free(imports);
}

static void read_slots(struct imports *imports)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(imports->binary->elf, section));) {
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_RELA ||
            !(header.sh_flags & SHF_ALLOC))
            continue;
        Elf_Data *data = elf_getdata(section, NULL);
        GElf_Rela relocation;
        for (int index = 0; gelf_getrela(data, index, &relocation); index++) {
            enum slot_kind kind = slot_kind_of(GELF_R_TYPE(relocation.r_info));
            if (kind == SLOT_OTHER)
                continue;
            array_append(imports->slots, imports->slot_count,
                         (struct slot){relocation.r_offset,
                                       kind == SLOT_RESOLVED ? (uint64_t)relocation.r_addend : 0,
                                       GELF_R_SYM(relocation.r_info), header.sh_link});
        }
    }
    sort_by_address(imports->slots, imports->slot_count);
    imports->has_read_slots = true;
}

static const char *symbol_starting_at(struct imports *imports, uint64_t address)
{
    struct code_stretch stretch = symbol_table_find(imports->symbols, address);
    return stretch.start == address ? stretch.symbol : NULL;
}

static const char *slot_symbol(struct imports *imports, uint64_t address)
{
    if (!imports->has_read_slots)
        read_slots(imports);
    const struct slot *slot = last_up_to(imports->slots, imports->slot_count, address);
    if (!slot || slot->address != address)
        return NULL;
    if (slot->resolver)
        return symbol_starting_at(imports, slot->resolver);
    Elf *elf = imports->binary->elf;
    Elf_Scn *section = elf_getscn(elf, slot->symbol_section);
    GElf_Shdr header;
    GElf_Sym symbol;
    if (!gelf_getshdr(section, &header) ||
        !gelf_getsym(elf_getdata(section, NULL), (int)slot->symbol, &symbol))
        return NULL;
    return elf_strptr(elf, header.sh_link, symbol.st_name);
}

const char *imports_stub_symbol(struct imports *imports, uint64_t stub)
{
    if (!imports->binary->is_decodable)
        return NULL;
    uint64_t slot = stub_slot((struct code_reader){binary_bytes(imports->binary, stub), stub});
    return slot ? slot_symbol(imports, slot) : NULL;
}

const char *imports_called_symbol(struct imports *imports, const struct instruction *call)
{
    if (!call->target)
        return call->data ? slot_symbol(imports, call->data) : NULL;
    struct code_stretch stretch = symbol_table_find(imports->symbols, call->target);
    if (stretch.is_stub)
        return imports_stub_symbol(imports, call->target);
    return stretch.start == call->target ? stretch.symbol : NULL;
}
