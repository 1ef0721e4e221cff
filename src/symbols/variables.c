#include "symbols/variables.h"

#include <string.h>

#include "base/thread_locals.h"
#include "support/array.h"
#include "symbols/by_address.h"
#include "symbols/debug_variables.h"
#include "symbols/demangle.h"

static void name_in_scope(GStringChunk *texts, const char *scope, size_t scope_length,
                          const char *name, struct static_variable *variable)
{
    /* Compilers number the statics of functions: kept.3. */
    variable->name = g_string_chunk_insert_len(texts, name, (gssize)strcspn(name + 1, ".@") + 1);
    if (scope_length > 0)
        variable->scope = g_string_chunk_insert_len(texts, scope, (gssize)scope_length);
}

static void name_by_symbol(GStringChunk *texts, const char *symbol, bool has_fortran,
                           struct static_variable *variable)
{
    g_autofree char *stem = g_strndup(symbol, strcspn(symbol + 1, "@") + 1);
    g_autofree char *demangled = demangle(stem, false);
    const char *mark;
    if (demangled) {
        mark = g_strrstr(demangled, "::");
        /* "vtable for a::b" is one name. */
        bool is_scoped = mark && !strstr(demangled, " for ") && !strpbrk(mark, ">)");
        variable->name = g_string_chunk_insert(texts, is_scoped ? mark + 2 : demangled);
        if (is_scoped)
            variable->scope = g_string_chunk_insert_len(texts, demangled, mark - demangled);
    } else if (g_str_has_prefix(stem, "__") && (mark = strstr(stem + 2, "_MOD_")) && mark[5]) {
        name_in_scope(texts, stem + 2, (size_t)(mark - stem) - 2, mark + 5, variable);
    } else if (g_str_has_prefix(stem, "_Q") && (mark = strrchr(stem, 'E')) && mark[1]) {
        const char *scope = mark; /* flang: _QMphysicsEfield, _QFstepEkept */
        while (!g_ascii_isupper(scope[-1]))
            scope--;
        name_in_scope(texts, scope, (size_t)(mark - scope), mark + 1, variable);
    } else if (has_fortran && (mark = strstr(stem, "_mp_")) && g_str_has_suffix(mark + 5, "_")) {
        stem[strlen(stem) - 1] = '\0'; /* Intel: physics_mp_field_ */
        name_in_scope(texts, stem, (size_t)(mark - stem), mark + 4, variable);
    } else if (has_fortran && g_str_has_suffix(stem, "_") &&
               (g_ascii_islower(*stem) || strstr(stem, "BLNK"))) {
        stem[strlen(stem) - 1] = '\0';
        variable->name = common_block_name(texts, stem);
    } else {
        name_in_scope(texts, NULL, 0, stem, variable);
    }
}

static bool is_fortran_symbol(const char *symbol)
{
    return g_str_has_prefix(symbol, "_gfortran_") || g_str_has_prefix(symbol, "_Fortran") ||
           g_str_has_prefix(symbol, "for_set_") || strcmp(symbol, "MAIN__") == 0;
}

static bool read_symbols(Elf *elf, const char *section_name, struct variable_table *symbols)
{
    Elf_Scn *section = elf_find_section(elf, section_name);
    Elf_Data *data = elf_getdata(section, NULL);
    GElf_Shdr header;
    if (!data || !gelf_getshdr(section, &header))
        return false;
    bool has_fortran = false;
    GElf_Sym raw;
    for (int index = 1; gelf_getsym(data, index, &raw); index++) {
        const char *symbol = elf_strptr(elf, header.sh_link, raw.st_name);
        if (!symbol || !*symbol)
            continue;
        has_fortran |= is_fortran_symbol(symbol);
        bool is_thread_local = GELF_ST_TYPE(raw.st_info) == STT_TLS;
        raw.st_value += is_thread_local ? THREAD_LOCAL_BASE : 0;
        if ((is_thread_local || GELF_ST_TYPE(raw.st_info) == STT_OBJECT) &&
            raw.st_shndx != SHN_UNDEF && raw.st_shndx != SHN_ABS &&
            raw.st_value + raw.st_size > raw.st_value)
            array_append(
                symbols->variables, symbols->count,
                (struct static_variable){raw.st_value, raw.st_value + raw.st_size, .name = symbol});
    }
    for (uint32_t id = 0; id < symbols->count; id++)
        name_by_symbol(symbols->texts, symbols->variables[id].name, has_fortran,
                       &symbols->variables[id]);
    return true;
}

/* Where names share storage, the first keeps it. */
static void make_disjoint(struct variable_table *table)
{
    sort_by_address(table->variables, table->count);
    uint32_t kept = 0;
    uint64_t covered = 0;
    for (uint32_t id = 0; id < table->count; id++) {
        struct static_variable variable = table->variables[id];
        if (variable.end <= MAX(covered, variable.start))
            continue;
        variable.start = MAX(variable.start, covered);
        covered = variable.end;
        table->variables[kept++] = variable;
    }
    table->count = kept;
}

/* DWARF does not always tell a size. Such a variable reaches to the next, within its symbol. */
static void complete_sizes(struct variable_table *described, const struct variable_table *symbols)
{
    sort_by_address(described->variables, described->count);
    for (uint32_t id = 0; id < described->count; id++) {
        struct static_variable *variable = &described->variables[id];
        const struct static_variable *symbol = variable_at(symbols, variable->start);
        if (!symbol || variable->end > variable->start)
            continue;
        size_t next = count_below(described->variables, described->count, variable->start + 1);
        variable->end = next < described->count ? MIN(symbol->end, described->variables[next].start)
                                                : symbol->end;
    }
}

/* Adds the described variables, and between them what is left of the symbols. */
static void combine(struct variable_table *table, const struct variable_table *described,
                    const struct variable_table *symbols)
{
    const struct static_variable *next = described->variables, *after = next + described->count;
    uint64_t covered = 0;
    for (uint32_t id = 0; id < symbols->count || next < after;) {
        struct static_variable rest = {.start = UINT64_MAX};
        if (id < symbols->count) {
            rest = symbols->variables[id];
            rest.start = MAX(rest.start, covered);
        }
        if (next < after && next->start <= rest.start) {
            covered = next->end;
            array_append(table->variables, table->count, *next++);
            continue;
        }
        if (next < after && next->start < rest.end)
            covered = rest.end = next->start;
        else
            id++;
        if (rest.start < rest.end)
            array_append(table->variables, table->count, rest);
    }
}

struct variable_table *variable_table_create(const struct binary *binary)
{
    struct variable_table *table = g_new0(struct variable_table, 1);
    table->texts = g_string_chunk_new(1 << 12);
    if (!binary)
        return table;
    struct variable_table symbols = {.texts = table->texts}, described = symbols;
    if (!read_symbols(binary->debug_elf, ".symtab", &symbols) &&
        !read_symbols(binary->elf, ".symtab", &symbols))
        read_symbols(binary->elf, ".dynsym", &symbols);
    make_disjoint(&symbols);
    if (binary->debug_path)
        read_debug_variables(binary, &described);
    complete_sizes(&described, &symbols);
    make_disjoint(&described);
    combine(table, &described, &symbols);
    g_free(symbols.variables);
    g_free(described.variables);
    return table;
}

void variable_table_destroy(struct variable_table *table)
{
    g_free(table->variables);
    g_string_chunk_free(table->texts);
    g_free(table);
}

const struct static_variable *variable_at(const struct variable_table *table, uint64_t address)
{
    const struct static_variable *found = last_up_to(table->variables, table->count, address);
    return found && address < found->end ? found : NULL;
}
