#include "symbols/symbol_table.h"

#include <string.h>

#include "base/id_map.h"
#include "support/array.h"
#include "symbols/by_address.h"
#include "symbols/conventions.h"
#include "symbols/identity.h"
#include "symbols/routines.h"
#include "symbols/unwind_entries.h"

enum {
    /* Hand-written assembly may start its unwind entry a few instructions after its label. */
    LABEL_REACH = 15,
    LONGEST_LONE_JUMP = 9, /* With a landing pad for indirect calls before it. */
};

struct symbol {
    uint64_t start;
    const char *name;
    uint32_t size; /* 0 for a bare label. Aliases all get the largest. */
    uint32_t object;
    bool is_resolver;
    bool is_local;
    bool is_weak;
};

struct code_section {
    uint64_t start;
    uint64_t end;
    uint64_t stub_size; /* 0 unless it is a PLT. */
};

struct symbol_table {
    const struct binary *binary;
    struct code_section *sections;
    struct symbol *symbols;
    struct unwind_entry *entries; /* Read when first needed. */
    struct lone_jump *jumps;      /* Likewise. */
    size_t section_count, symbol_count, entry_count, jump_count;
    bool has_read_entries, has_read_jumps;
    struct id_map names; /* Hashes of each name with its object; made when first needed. */
};

static void read_sections(struct symbol_table *table)
{
    Elf *elf = table->binary->elf;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_EXECINSTR))
            continue;
        const char *name = elf_section_name(elf, &header);
        struct code_section code = {header.sh_addr, header.sh_addr + header.sh_size, 0};
        if (g_str_has_prefix(name, ".plt") || strcmp(name, ".iplt") == 0)
            code.stub_size = header.sh_entsize
                                 ?: stub_size((struct code_reader){
                                        binary_bytes(table->binary, code.start), code.start});
        array_append(table->sections, table->section_count, code);
    }
    sort_by_address(table->sections, table->section_count);
}

static const struct code_section *section_at(const struct symbol_table *table, uint64_t address)
{
    const struct code_section *section = last_up_to(table->sections, table->section_count, address);
    return section && address < section->end ? section : NULL;
}

/* By its name, which is the same in the next build, and by how many had that name before. bfd puts
 * the symbols that it has made local itself after a file without a name. */
static uint32_t object_named(struct id_map *seen, const char *name)
{
    uint64_t hash = identity_with_text(0, name);
    for (uint32_t fresh = seen->count; *name && id_map_intern(seen, hash, fresh) != fresh;)
        hash = identity_with_number(hash, 1);
    return *name ? (uint32_t)hash | 1 : 0;
}

static bool read_symbols(struct symbol_table *table, Elf *elf, const char *section_name)
{
    Elf_Scn *section = elf_find_section(elf, section_name);
    Elf_Data *data = elf_getdata(section, NULL);
    GElf_Shdr header;
    if (!data || !gelf_getshdr(section, &header))
        return false;
    Elf_Data *strings = elf_getdata(elf_getscn(elf, header.sh_link), NULL);
    const char *names = strings ? strings->d_buf : NULL;
    if (!names || strings->d_size == 0 || names[strings->d_size - 1] != '\0')
        return false;
    GElf_Sym raw;
    struct id_map objects = {0};
    uint32_t object = 0;
    for (int index = 1; gelf_getsym(data, index, &raw); index++) {
        unsigned type = GELF_ST_TYPE(raw.st_info), binding = GELF_ST_BIND(raw.st_info);
        if (type == STT_FILE && raw.st_name < strings->d_size)
            object = object_named(&objects, names + raw.st_name);
        if ((type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_NOTYPE) ||
            raw.st_shndx == SHN_UNDEF || raw.st_shndx == SHN_ABS || raw.st_name == 0 ||
            raw.st_name >= strings->d_size || !section_at(table, raw.st_value))
            continue;
        const char *name = names + raw.st_name;
        /* Local labels of the assembler and the notes of Red Hat's annobin mark no function. */
        if (type == STT_NOTYPE && name[0] == '.')
            continue;
        bool is_private = binding == STB_LOCAL && GELF_ST_VISIBILITY(raw.st_other) == STV_DEFAULT;
        array_append(table->symbols, table->symbol_count,
                     (struct symbol){raw.st_value, name, (uint32_t)raw.st_size,
                                     is_private ? object : 0, type == STT_GNU_IFUNC,
                                     binding == STB_LOCAL, binding == STB_WEAK});
    }
    id_map_deinit(&objects);
    return true;
}

static void add_label(struct symbol_table *table, uint64_t address, const char *name)
{
    if (section_at(table, address))
        array_append(table->symbols, table->symbol_count,
                     (struct symbol){.start = address, .name = name});
}

static void label_entry_points(struct symbol_table *table)
{
    GElf_Ehdr header;
    if (!gelf_getehdr(table->binary->elf, &header) || !table->binary->is_decodable)
        return;
    struct code_reader entry = {binary_bytes(table->binary, header.e_entry), header.e_entry};
    bool is_program = header.e_type == ET_EXEC || elf_find_section(table->binary->elf, ".interp");
    uint64_t main_start = is_program ? main_address(entry) : 0;
    if (main_start) {
        add_label(table, header.e_entry, "_start");
        add_label(table, main_start, "main");
    }
}

/* Drops what starts inside another function, and gives aliases one size. */
static void make_disjoint(struct symbol_table *table)
{
    size_t kept = 0;
    uint64_t covered = 0;
    for (size_t first = 0, after; first < table->symbol_count; first = after) {
        uint64_t start = table->symbols[first].start;
        uint32_t size = 0;
        for (after = first; after < table->symbol_count && table->symbols[after].start == start;
             after++)
            size = MAX(size, table->symbols[after].size);
        if (start < covered)
            continue;
        covered = start + size;
        for (size_t alias = first; alias < after; alias++) {
            if (size > 0 && table->symbols[alias].size == 0)
                continue;
            table->symbols[kept] = table->symbols[alias];
            table->symbols[kept++].size = size;
        }
    }
    table->symbol_count = kept;
}

struct symbol_table *symbol_table_create(const struct binary *binary)
{
    struct symbol_table *table = g_new0(struct symbol_table, 1);
    table->binary = binary;
    read_sections(table);
    if (!read_symbols(table, binary->debug_elf, ".symtab") &&
        !read_symbols(table, binary->elf, ".symtab")) {
        read_symbols(table, binary->elf, ".dynsym");
        if (binary->mini_debug)
            read_symbols(table, binary->mini_debug->elf, ".symtab");
        label_entry_points(table);
    }
    sort_by_address(table->symbols, table->symbol_count);
    make_disjoint(table);
    return table;
}

void symbol_table_destroy(struct symbol_table *table)
{
    g_free(table->sections);
    g_free(table->symbols);
    g_free(table->entries);
    g_free(table->jumps);
    id_map_deinit(&table->names);
    g_free(table);
}

/* The name that programmers call has the fewest underscores and letters: malloc before
 * __libc_malloc, pow before powf64, MPI_Send before PMPI_Send. But strchr is before index. */
static bool is_better_alias(const struct symbol *left, const struct symbol *right)
{
    int order = compare_values(right->is_resolver, left->is_resolver);
    if (order == 0)
        order = compare_values(strspn(left->name, "_"), strspn(right->name, "_"));
    if (order == 0)
        order = compare_values(left->is_local, right->is_local);
    if (order == 0)
        order = compare_values(is_string_routine(right->name), is_string_routine(left->name));
    if (order == 0)
        order = compare_values(strcspn(left->name, "@"), strcspn(right->name, "@"));
    return (order ? order : strcmp(left->name, right->name)) < 0;
}

static const struct symbol *best_alias(const struct symbol_table *table,
                                       const struct symbol *last_alias)
{
    const struct symbol *best = last_alias;
    for (const struct symbol *alias = last_alias;
         alias > table->symbols && (--alias)->start == best->start;) {
        if (is_better_alias(alias, best))
            best = alias;
    }
    return best;
}

/* Narrows `gap`, which no symbol with a size covers, by the unwind entries around `address`.
 * A gap that starts at a label keeps its start, and so its name, through its first entry. */
static struct address_range narrow_gap(struct symbol_table *table, struct address_range gap,
                                       bool starts_at_label, uint64_t address)
{
    if (!table->has_read_entries)
        table->entries = read_unwind_entries(table->binary->elf, &table->entry_count);
    table->has_read_entries = true;
    const struct unwind_entry *entries = table->entries;
    size_t count = table->entry_count;

    size_t first = count_below(entries, count, gap.start);
    if (starts_at_label && first < count && entries[first].start - gap.start <= LABEL_REACH &&
        address < entries[first].end)
        return (struct address_range){gap.start, MIN(gap.end, entries[first].end)};
    size_t next = count_below(entries, count, address + 1);
    if (next < count)
        gap.end = MIN(gap.end, entries[next].start);
    if (next > 0 && address < entries[next - 1].end)
        return (struct address_range){MAX(gap.start, entries[next - 1].start),
                                      MIN(gap.end, entries[next - 1].end)};
    return (struct address_range){MAX(gap.start, next > 0 ? entries[next - 1].end : 0), gap.end};
}

/* Gives the stretch without its name, and in `alias` the last of its symbols, if it has any. */
static struct code_stretch bound_stretch(struct symbol_table *table, uint64_t address,
                                         const struct symbol **alias)
{
    const struct code_section *section = section_at(table, address);
    if (!section)
        return (struct code_stretch){.start = address, .end = address + 1};
    if (section->stub_size) {
        uint64_t start = address - (address - section->start) % section->stub_size;
        return (struct code_stretch){start, start + section->stub_size, .is_stub = true};
    }
    size_t next = count_below(table->symbols, table->symbol_count, address + 1);
    const struct symbol *before = next > 0 ? &table->symbols[next - 1] : NULL;
    if (before && address - before->start < before->size) {
        *alias = before;
        return (struct code_stretch){.start = before->start, .end = before->start + before->size};
    }

    struct address_range gap = {MAX(section->start, before ? before->start + before->size : 0),
                                section->end};
    if (next < table->symbol_count)
        gap.end = MIN(gap.end, table->symbols[next].start);
    gap = narrow_gap(table, gap, before && before->start == gap.start, address);
    if (before && before->start == gap.start)
        *alias = before;
    return (struct code_stretch){.start = gap.start, .end = gap.end};
}

struct address_range symbol_table_bounds(struct symbol_table *table, uint64_t address)
{
    struct code_stretch stretch = bound_stretch(table, address, &(const struct symbol *){NULL});
    return (struct address_range){stretch.start, stretch.end};
}

struct code_stretch symbol_table_find(struct symbol_table *table, uint64_t address)
{
    const struct symbol *alias = NULL;
    struct code_stretch stretch = bound_stretch(table, address, &alias);
    if (alias) {
        alias = best_alias(table, alias);
        stretch.symbol = alias->name;
        stretch.object = alias->object;
        stretch.is_resolver = alias->is_resolver;
    }
    return stretch;
}

bool symbol_table_has(struct symbol_table *table, const char *symbol, uint32_t object)
{
    bool is_indexed = table->names.count > 0;
    for (size_t index = 0; !is_indexed && index < table->symbol_count; index++) {
        const struct symbol *known = &table->symbols[index];
        id_map_intern(&table->names, identity_with_text(known->object, known->name), 0);
    }
    return id_map_find(&table->names, identity_with_text(object, symbol)) != NO_ID;
}

GArray *symbol_table_aliases(const struct symbol_table *table, uint64_t address)
{
    GArray *aliases = g_array_new(false, false, sizeof(struct alias));
    for (size_t index = count_below(table->symbols, table->symbol_count, address);
         index < table->symbol_count && table->symbols[index].start == address; index++) {
        const struct symbol *alias = &table->symbols[index];
        if (alias->size > 0)
            g_array_append_vals(aliases, &(struct alias){alias->name, alias->is_weak}, 1);
    }
    return aliases;
}

static struct lone_jump read_lone_jump(const struct binary *binary, const struct symbol *symbol)
{
    if (symbol->size > LONGEST_LONE_JUMP || !binary->is_decodable)
        return (struct lone_jump){0};
    struct code_reader reader = {binary_bytes(binary, symbol->start), symbol->start};
    reader.code.size = MIN(reader.code.size, symbol->size);
    struct instruction last = {0};
    while (last.flow == FLOW_NEXT && instruction_read(&reader, &last))
        continue;
    return last.flow == FLOW_JUMP && last.target
               ? (struct lone_jump){last.target, symbol->start, symbol->name}
               : (struct lone_jump){0};
}

struct lone_jump symbol_table_lone_jump(const struct symbol_table *table, uint64_t address)
{
    const struct symbol *symbol = last_up_to(table->symbols, table->symbol_count, address);
    return symbol && symbol->start == address ? read_lone_jump(table->binary, symbol)
                                              : (struct lone_jump){0};
}

const struct lone_jump *symbol_table_jumps_to(struct symbol_table *table, uint64_t target,
                                              size_t *count)
{
    if (!table->has_read_jumps) {
        for (size_t index = 0; index < table->symbol_count; index++) {
            struct lone_jump jump = read_lone_jump(table->binary, &table->symbols[index]);
            if (jump.target)
                array_append(table->jumps, table->jump_count, jump);
        }
        sort_by_address(table->jumps, table->jump_count);
        table->has_read_jumps = true;
    }
    size_t first = count_below(table->jumps, table->jump_count, target);
    *count = count_below(table->jumps, table->jump_count, target + 1) - first;
    return *count ? &table->jumps[first] : NULL;
}
