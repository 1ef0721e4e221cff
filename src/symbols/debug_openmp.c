#include "symbols/debug_openmp.h"

#include <dwarf.h>
#include <string.h>

#include "symbols/line_table.h"
#include "symbols/names.h"

/* GCC declares no line for a body, but the first of the rows at its entry is the directive. */
static void find_directive(struct debug_names *names, Dwarf_Die *die, struct map_function *body)
{
    Dwarf_Addr base, entry, end;
    if (dwarf_ranges(die, 0, &base, &entry, &end) <= 0)
        return;
    struct line_table table = line_table_of(&names->unit);
    for (struct line_row row; line_table_next(&table, &row);) {
        if (row.start == entry) {
            body->file = debug_names_line_file(names, row.file);
            body->line = row.line;
            return;
        }
    }
}

static bool is_body(const char *name)
{
    return openmp_symbol_parent(name) >= 0;
}

static bool is_outer_body(const char *name)
{
    return is_body(name) && !symbol_is_fragment(name);
}

/* A lambda that is defined earlier in the same function does not hold the directive. */
static bool is_written_function(const char *name)
{
    return name[0] != '.' && !is_body(name) && !g_str_has_prefix(name, "operator()");
}

/* The last subprogram declared at or above the body in its file. Instances of a template share a
 * line; each comes before its bodies. */
static Dwarf_Die *declared_above(struct debug_names *names, Dwarf_Die *die,
                                 const struct map_function *body, bool (*suits)(const char *name))
{
    Dwarf_Die *best = NULL;
    uint32_t best_line = 0;
    for (unsigned index = 0; index < names->subprograms->len; index++) {
        Dwarf_Die *other = &g_array_index(names->subprograms, Dwarf_Die, index);
        uint32_t line = die_number(other, DW_AT_decl_line);
        if (line > body->line || line < best_line || (line == best_line && other->addr > die->addr))
            continue;
        const char *name = die_text(other, DW_AT_name);
        if (name && suits(name) && debug_names_file(names, other, DW_AT_decl_file) == body->file) {
            best = other;
            best_line = line;
        }
    }
    return best;
}

/* The tree is no guide: GCC may hang a body under a function into which its parent was inlined. */
static Dwarf_Die *find_by_symbol(struct debug_names *names, const char *symbol)
{
    g_autofree char *stem = g_strndup(symbol, symbol_stem_length(symbol));
    for (unsigned index = 0; index < names->subprograms->len; index++) {
        Dwarf_Die *other = &g_array_index(names->subprograms, Dwarf_Die, index);
        const char *linkage_name = die_text(other, DW_AT_linkage_name);
        if (dwarf_hasattr(other, DW_AT_main_subprogram))
            linkage_name = "MAIN__";
        if (g_strcmp0(linkage_name ? linkage_name : die_text(other, DW_AT_name), stem) == 0)
            return other;
    }
    return NULL;
}

void describe_openmp_body(struct debug_names *names, Dwarf_Die *die, struct map_function *body)
{
    ptrdiff_t parent_length = openmp_symbol_parent(body->symbol);
    if (body->line == 0 || !body->file)
        find_directive(names, die, body);
    if (body->line == 0 || parent_length < 0)
        return;
    Dwarf_Die *outer =
        symbol_is_fragment(body->symbol) ? declared_above(names, die, body, is_outer_body) : NULL;
    if (outer)
        body->line = die_number(outer, DW_AT_decl_line);

    g_autofree char *parent_symbol = g_strndup(body->symbol, (size_t)parent_length);
    Dwarf_Die *parent = parent_length > 0 ? find_by_symbol(names, parent_symbol)
                                          : declared_above(names, die, body, is_written_function);
    g_autofree char *parent_name = g_strndup(body->name, openmp_parent_length(body->name));
    const char *parent_text = *parent_name ? parent_name : NULL;
    if (parent && is_written_function(die_text(parent, DW_AT_name) ?: ".")) {
        uint32_t function = debug_names_function(names, parent, NULL);
        parent_text = names->map->functions[function].name;
        body->scope = names->map->functions[function].scope;
    }
    g_autofree char *name = openmp_body_name(parent_text, body->line);
    body->name = g_string_chunk_insert(names->map->texts, name);
    body->flags = MAP_OPENMP_BODY;
}
