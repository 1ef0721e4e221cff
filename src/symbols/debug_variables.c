#include "symbols/debug_variables.h"

#include <dwarf.h>
#include <string.h>

#include "base/thread_locals.h"
#include "support/array.h"
#include "symbols/debug_data.h"
#include "symbols/debug_names.h"

enum {
    DEPTH_LIMIT = 64
};

struct search {
    struct variable_table *table;
    struct debug_names names;
};

const char *common_block_name(GStringChunk *texts, const char *name)
{
    g_autofree char *whole = g_strdup_printf("/%s/", strstr(name, "BLNK") ? "" : name);
    return g_string_chunk_insert_const(texts, whole);
}

/* 0 unless it is an address, to which a member of a COMMON block may add an offset. */
static uint64_t fixed_address(Dwarf_Die *die)
{
    Dwarf_Attribute location, indexed;
    Dwarf_Op *steps;
    size_t count;
    if (!dwarf_attr(die, DW_AT_location, &location) ||
        dwarf_getlocation(&location, &steps, &count) != 0 || count == 0)
        return 0;
    Dwarf_Addr address = steps[0].atom == DW_OP_addr ? steps[0].number : 0;
    if ((steps[0].atom == DW_OP_addrx || steps[0].atom == DW_OP_GNU_addr_index) &&
        dwarf_getlocation_attr(&location, steps, &indexed) == 0)
        dwarf_formaddr(&indexed, &address);
    if (count > 1 && (steps[0].atom == DW_OP_const4u || steps[0].atom == DW_OP_const8u) &&
        (steps[1].atom == DW_OP_form_tls_address || steps[1].atom == DW_OP_GNU_push_tls_address)) {
        address = THREAD_LOCAL_BASE + steps[0].number;
        steps++;
        count--;
    }
    if (is_discarded_address(address) || count > 2 ||
        (count == 2 && steps[1].atom != DW_OP_plus_uconst))
        return 0;
    return address + (count == 2 ? steps[1].number : 0);
}

static uint64_t size_of(Dwarf_Die *die)
{
    Dwarf_Die type;
    Dwarf_Word size;
    /* The type of an allocatable array is not that of the descriptor which lies here. */
    return die_type(die, &type) && !dwarf_hasattr(&type, DW_AT_data_location) &&
                   dwarf_aggregate_size(&type, &size) == 0
               ? size
               : 0;
}

static const char *scope_of(struct search *search, Dwarf_Die *die)
{
    Dwarf_Die declaration = die_first_declaration(*die);
    Dwarf_Die *scope = debug_tree_scope(&search->names.tree, &declaration);
    const char *name = scope ? die_text(scope, DW_AT_name) : NULL;
    if (!name)
        return NULL;
    return dwarf_tag(scope) == DW_TAG_common_block
               ? common_block_name(search->table->texts, name)
               : g_string_chunk_insert_const(search->table->texts, name);
}

static void add_variable(struct search *search, Dwarf_Die *die)
{
    uint64_t address = fixed_address(die);
    const char *name = address ? die_text(die, DW_AT_name) : NULL;
    if (!name)
        return;
    struct variable_table *table = search->table;
    array_append(table->variables, table->count,
                 (struct static_variable){address, address + size_of(die),
                                          g_string_chunk_insert_const(table->texts, name),
                                          scope_of(search, die),
                                          debug_names_file(&search->names, die, DW_AT_decl_file),
                                          die_number(die, DW_AT_decl_line)});
}

static void walk(struct search *search, Dwarf_Die *parent, int depth)
{
    for_each_child (child, parent) {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_variable)
            add_variable(search, &child);
        else if (depth < DEPTH_LIMIT &&
                 (tag == DW_TAG_module || tag == DW_TAG_namespace || tag == DW_TAG_subprogram ||
                  tag == DW_TAG_lexical_block || tag == DW_TAG_common_block))
            walk(search, &child, depth + 1);
    }
}

void read_debug_variables(const struct binary *binary, struct variable_table *table)
{
    struct debug_data *data = debug_data_open(binary);
    struct symbol_map paths = {.texts = table->texts};
    struct search search = {.table = table};
    debug_names_init(&search.names, &paths, NULL, NULL);
    Dwarf_Die unit;
    for (Dwarf_CU *next = NULL;
         dwarf_get_units(data->dwarf, next, &next, NULL, NULL, &unit, NULL) == 0;) {
        if (!unit.addr)
            continue;
        debug_names_enter_unit(&search.names, &unit);
        Dwarf_Die tree = debug_data_tree(data, binary, &unit);
        walk(&search, &tree, 0);
    }
    debug_names_deinit(&search.names);
    debug_data_close(data);
}
