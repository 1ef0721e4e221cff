#include "symbols/entries.h"

#include <dwarf.h>
#include <string.h>

#include "base/arch/architecture.h"
#include "support/short_names.h"
#include "symbols/debug_data.h"
#include "symbols/debug_tree.h"
#include "symbols/instruction.h"
#include "symbols/names.h"
#include "symbols/symbol_table.h"

struct search {
    const char *name;
    char *word; /* The name's last identifier, which every spelling of it contains. */
    bool is_own;
    GStringChunk *texts;
    GArray *entries;
};

static void add_entry(struct search *search, uint64_t address)
{
    for (unsigned index = 0; index < search->entries->len; index++) {
        if (g_array_index(search->entries, struct function_entry, index).address == address)
            return;
    }
    g_array_append_val(search->entries, (struct function_entry){.address = address});
}

static bool is_wanted_symbol(struct search *search, const char *symbol)
{
    if (!symbol || !strcasestr(symbol, search->word))
        return false;
    if (strcmp(symbol, search->name) == 0)
        return true;
    struct readable_name readable = readable_name(search->texts, symbol);
    if (readable.is_openmp_body || symbol_piece(symbol) == PIECE_BLOCKS)
        return false;
    int (*compare)(const char *, const char *) = readable.is_fortran ? strcasecmp : strcmp;
    g_autofree char *bare = bare_function_name(readable.name);
    size_t spare = strlen(bare) - MIN(strlen(bare), strlen(search->name));
    bool is_last_part = search->is_own && spare > 0 && bare[spare - 1] == ':';
    return strcmp(readable.name, search->name) == 0 ||
           compare(is_last_part ? bare + spare : bare, search->name) == 0;
}

/* Stops when `visit` gives true, and returns whether it did. */
static bool visit_symbols(Elf *elf, bool (*visit)(void *, const GElf_Sym *, const char *),
                          void *context)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; elf && (section = elf_nextscn(elf, section));) {
        if (!gelf_getshdr(section, &header) ||
            (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM))
            continue;
        Elf_Data *data = elf_getdata(section, NULL);
        GElf_Sym symbol;
        for (int index = 0; gelf_getsym(data, index, &symbol); index++) {
            if (visit(context, &symbol, elf_strptr(elf, header.sh_link, symbol.st_name) ?: ""))
                return true;
        }
    }
    return false;
}

static bool consider_symbol(void *search, const GElf_Sym *symbol, const char *name)
{
    if (GELF_ST_TYPE(symbol->st_info) == STT_FUNC && symbol->st_shndx != SHN_UNDEF &&
        is_wanted_symbol(search, name))
        add_entry(search, symbol->st_value);
    return false;
}

/* What is private to its file has no symbol in DWARF, and so counts in any scope. */
static bool is_wanted_die(struct search *search, Dwarf_Die *die, bool is_fortran)
{
    const char *name = die_text(die, DW_AT_name);
    if (!name || (is_fortran ? strcasecmp : strcmp)(name, search->word) != 0)
        return false;
    const char *symbol = die_text(die, DW_AT_linkage_name);
    return !symbol || is_wanted_symbol(search, symbol);
}

static void search_unit(struct search *search, Dwarf_Die unit)
{
    int language = dwarf_srclang(&unit);
    bool is_fortran = language == DW_LANG_Fortran77 || language == DW_LANG_Fortran90 ||
                      language == DW_LANG_Fortran95 || language == DW_LANG_Fortran03 ||
                      language == DW_LANG_Fortran08;
    g_autoptr(GArray) pending = g_array_new(false, false, sizeof unit);
    g_array_append_val(pending, unit);
    while (pending->len > 0) {
        Dwarf_Die parent = g_array_index(pending, Dwarf_Die, pending->len - 1);
        g_array_set_size(pending, pending->len - 1);
        for_each_child (child, &parent) {
            int tag = dwarf_tag(&child);
            bool is_code = tag == DW_TAG_inlined_subroutine || tag == DW_TAG_subprogram;
            Dwarf_Addr entry = is_code ? die_entry(&child) : 0, stated;
            /* The compiler may have moved some of its first instructions further ahead. */
            if (entry && dwarf_entrypc(&child, &stated) == 0 && dwarf_haspc(&child, stated) > 0)
                entry = stated;
            if (entry && is_wanted_die(search, &child, is_fortran))
                add_entry(search, entry);
            if (is_code || tag == DW_TAG_lexical_block || tag == DW_TAG_module ||
                tag == DW_TAG_namespace)
                g_array_append_val(pending, child);
        }
    }
}

static void search_debug_data(struct search *search, const struct binary *binary)
{
    struct debug_data *data = debug_data_open(binary);
    Dwarf_Die unit;
    for (Dwarf_CU *each = NULL;
         data->dwarf && dwarf_get_units(data->dwarf, each, &each, NULL, NULL, &unit, NULL) == 0;)
        search_unit(search, debug_data_tree(data, binary, &unit));
    debug_data_close(data);
}

static struct code_reader code_from(const struct binary *binary, uint64_t start, uint64_t end)
{
    struct byte_span code = binary_bytes(binary, start);
    return (struct code_reader){{code.data, MIN(code.size, end - start)}, start};
}

/* Whether the bytes of a jump at `place` are reached only through the first of them. */
static bool can_patch(const struct binary *binary, struct address_range function, uint64_t place)
{
    const uint64_t end = place + ARCHITECTURE_JUMP_SIZE;
    struct code_reader reader = code_from(binary, function.start, function.end);
    bool is_safe = end <= function.end;
    for (struct instruction next; instruction_read(&reader, &next);) {
        if (next.address == place && reader.address >= end)
            return true;
        bool leaves = next.flow == FLOW_JUMP || next.flow == FLOW_RETURN || next.flow == FLOW_TRAP;
        is_safe &= !(next.target > place && next.target < end) &&
                   !(leaves && next.address >= place && reader.address < end) &&
                   !(next.flow == FLOW_JUMP && next.target == 0 && place != function.start);
    }
    return is_safe;
}

static uint64_t find_patch(const struct binary *binary, struct address_range function,
                           uint64_t entry)
{
    struct code_reader reader = code_from(binary, entry, function.end);
    for (struct instruction next; instruction_read(&reader, &next);) {
        if (can_patch(binary, function, next.address))
            return next.address;
        if (next.flow != FLOW_NEXT)
            break;
    }
    return 0;
}

GArray *find_function_entries(struct binary *binary, const char *name, bool is_own)
{
    g_autofree char *bare = bare_function_name(name);
    g_autoptr(GStringChunk) texts = g_string_chunk_new(1024);
    struct search search = {name, strrchr(bare, ':') ? strrchr(bare, ':') + 1 : bare, is_own, texts,
                            g_array_new(false, false, sizeof(struct function_entry))};
    if (is_own && !binary->debug_path)
        binary_find_debug_file(binary);
    visit_symbols(binary->elf, consider_symbol, &search);
    visit_symbols(binary->debug_elf, consider_symbol, &search);
    if (is_own && binary->debug_path)
        search_debug_data(&search, binary);
    if (search.entries->len == 0)
        return search.entries;
    struct symbol_table *table = symbol_table_create(binary);
    for (unsigned index = 0; index < search.entries->len; index++) {
        struct function_entry *entry = &g_array_index(search.entries, struct function_entry, index);
        entry->patch =
            find_patch(binary, symbol_table_bounds(table, entry->address), entry->address);
    }
    symbol_table_destroy(table);
    return search.entries;
}

static bool is_starter(void *unused, const GElf_Sym *symbol, const char *name)
{
    (void)unused;
    return symbol->st_shndx == SHN_UNDEF &&
           g_regex_match_simple("^(dlm?open|f?exec[lv]|posix_spawn|system|popen|Py_)", name, 0, 0);
}

bool binary_runs_other_code(const struct binary *binary)
{
    return visit_symbols(binary->elf, is_starter, NULL);
}
