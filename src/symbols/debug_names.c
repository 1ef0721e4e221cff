#include "symbols/debug_names.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/array.h"
#include "symbols/by_address.h"
#include "symbols/debug_openmp.h"
#include "symbols/names.h"

enum {
    REFERENCE_LIMIT = 16,
    SCOPE_LIMIT = 64
};

uint32_t die_number(Dwarf_Die *die, unsigned attribute)
{
    Dwarf_Attribute found;
    Dwarf_Word value;
    return dwarf_formudata(dwarf_attr_integrate(die, attribute, &found), &value) == 0
               ? (uint32_t)value
               : 0;
}

const char *die_text(Dwarf_Die *die, unsigned attribute)
{
    Dwarf_Attribute found;
    const char *text = dwarf_formstring(dwarf_attr_integrate(die, attribute, &found));
    if (!text && attribute == DW_AT_linkage_name)
        return die_text(die, DW_AT_MIPS_linkage_name);
    return text;
}

void debug_names_init(struct debug_names *names, struct symbol_map *map,
                      struct symbol_table *symbols)
{
    *names = (struct debug_names){
        .map = map,
        .symbols = symbols,
        .paths = g_hash_table_new(NULL, NULL),
        .children = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
        .subprograms = g_array_new(false, false, sizeof(Dwarf_Die))};
}

void debug_names_deinit(struct debug_names *names)
{
    g_hash_table_unref(names->paths);
    g_hash_table_unref(names->children);
    g_array_unref(names->subprograms);
    id_map_deinit(&names->functions);
    id_map_deinit(&names->instances);
}

void debug_names_enter_unit(struct debug_names *names, const Dwarf_Die *unit)
{
    names->unit = *unit;
    g_array_set_size(names->subprograms, 0);
    id_map_deinit(&names->instances);
}

static Dwarf_Die first_declaration(Dwarf_Die die)
{
    Dwarf_Attribute reference;
    for (int followed = 0; followed < REFERENCE_LIMIT; followed++) {
        Dwarf_Die earlier;
        if ((!dwarf_attr(&die, DW_AT_abstract_origin, &reference) &&
             !dwarf_attr(&die, DW_AT_specification, &reference)) ||
            !dwarf_formref_die(&reference, &earlier))
            break;
        die = earlier;
    }
    return die;
}

void debug_names_add_subprogram(struct debug_names *names, Dwarf_Die *subprogram)
{
    if (dwarf_hasattr(subprogram, DW_AT_low_pc) || dwarf_hasattr(subprogram, DW_AT_ranges))
        id_map_intern(&names->instances, (uintptr_t)first_declaration(*subprogram).addr,
                      names->subprograms->len);
    g_array_append_val(names->subprograms, *subprogram);
}

static char *tidy_path(const char *folder, const char *path)
{
    bool is_rooted = g_path_is_absolute(path);
    /* Reproducible builds have no absolute folder, and their paths stay relative. */
    if (!is_rooted && !(folder && g_path_is_absolute(folder))) {
        g_autofree char *rooted = g_canonicalize_filename(path, "/");
        return g_strdup(rooted + 1);
    }
    g_autofree char *whole = g_build_filename(is_rooted ? "/" : folder, path, NULL);
    g_autofree char *tidy = g_canonicalize_filename(whole, "/");
    /* After a symbolic link, such as a build folder on a scratch disk, ".." leads elsewhere. */
    char *real = strstr(whole, "/../") && access(tidy, F_OK) != 0 ? realpath(whole, NULL) : NULL;
    return real ? real : g_steal_pointer(&tidy);
}

static const char *file_of_unit(struct debug_names *names, Dwarf_Die *unit, size_t number)
{
    Dwarf_Files *files;
    const char *path = dwarf_getsrcfiles(unit, &files, NULL) == 0
                           ? dwarf_filesrc(files, number, NULL, NULL)
                           : NULL;
    const char *known = path ? g_hash_table_lookup(names->paths, path) : NULL;
    if (known || !path)
        return known;
    const char *folder = die_text(unit, DW_AT_comp_dir);
    if (!folder)
        folder = die_text(&names->unit, DW_AT_comp_dir);
    g_autofree char *tidy = tidy_path(folder, path);
    known = g_string_chunk_insert_const(names->map->texts, tidy);
    g_hash_table_insert(names->paths, (void *)path, (void *)known);
    return known;
}

const char *debug_names_line_file(struct debug_names *names, uint32_t number)
{
    return file_of_unit(names, &names->unit, number);
}

const char *debug_names_file(struct debug_names *names, Dwarf_Die *die, unsigned attribute)
{
    /* dwarf_decl_file takes file 0 for none, which it is only before DWARF 5. */
    Dwarf_Attribute found;
    Dwarf_Word number;
    Dwarf_Die unit;
    Dwarf_Half version;
    if (dwarf_formudata(dwarf_attr_integrate(die, attribute, &found), &number) != 0 ||
        !dwarf_cu_die(found.cu, &unit, &version, NULL, NULL, NULL, NULL, NULL) ||
        (number == 0 && version < 5))
        return NULL;
    return file_of_unit(names, &unit, number);
}

/* The child of `parent` that is `target` or holds it. Entries lie in memory in the tree's order. */
static Dwarf_Die *child_towards(struct debug_names *names, Dwarf_Die *parent, const void *target)
{
    GArray *children = g_hash_table_lookup(names->children, parent->addr);
    if (!children) {
        children = g_array_new(false, false, sizeof(Dwarf_Die));
        Dwarf_Die child;
        for (int end = dwarf_child(parent, &child); !end; end = dwarf_siblingof(&child, &child))
            g_array_append_val(children, child);
        g_hash_table_insert(names->children, parent->addr, children);
    }
    G_STATIC_ASSERT(offsetof(Dwarf_Die, addr) == 0);
    return last_up_to((Dwarf_Die *)children->data, children->len, (uintptr_t)target);
}

static bool is_fortran(Dwarf_Die *unit)
{
    int language = dwarf_srclang(unit);
    return language == DW_LANG_Fortran77 || language == DW_LANG_Fortran90 ||
           language == DW_LANG_Fortran95 || language == DW_LANG_Fortran03 ||
           language == DW_LANG_Fortran08;
}

/* Names a function by where it is declared: "physics::step::inner". */
static void qualify(struct debug_names *names, Dwarf_Die *unit, Dwarf_Die *declaration,
                    struct map_function *function)
{
    g_autoptr(GString) name = g_string_new(NULL);
    size_t scope_length = 0;
    bool is_local = false;
    Dwarf_Die *scope = unit;
    for (int depth = 0; depth < SCOPE_LIMIT; depth++) {
        scope = child_towards(names, scope, declaration->addr);
        if (!scope || scope->addr == declaration->addr)
            break;
        int tag = dwarf_tag(scope);
        if (tag == DW_TAG_lexical_block)
            continue;
        const char *part = die_text(scope, DW_AT_name);
        g_string_append(name, part                      ? part
                              : tag == DW_TAG_namespace ? "(anonymous namespace)"
                                                        : "{lambda}");
        is_local |= tag == DW_TAG_subprogram;
        if (!is_local)
            scope_length = name->len;
        g_string_append(name, "::");
    }
    g_string_append(name, die_text(declaration, DW_AT_name));
    GStringChunk *texts = names->map->texts;
    function->name = g_string_chunk_insert(texts, name->str);
    function->scope =
        scope_length ? g_string_chunk_insert_len(texts, name->str, (gssize)scope_length) : NULL;
    function->flags = 0;
}

/* Static functions have no linkage name, so an inlined copy goes by the symbol of the real one. */
static const char *symbol_of(struct debug_names *names, Dwarf_Die *die, Dwarf_Die *declaration)
{
    uint32_t instance = id_map_find(&names->instances, (uintptr_t)declaration->addr);
    Dwarf_Addr base, start, end;
    if (instance != NO_ID && !die_text(die, DW_AT_linkage_name) &&
        dwarf_ranges(&g_array_index(names->subprograms, Dwarf_Die, instance), 0, &base, &start,
                     &end) > 0) {
        struct code_stretch stretch = symbol_table_find(names->symbols, start);
        if (stretch.start == start)
            return symbol_without_version(names->map->texts, stretch.symbol);
    }
    const char *linkage_name = die_text(die, DW_AT_linkage_name);
    return linkage_name ? g_string_chunk_insert_const(names->map->texts, linkage_name) : NULL;
}

uint32_t debug_names_function(struct debug_names *names, Dwarf_Die *die,
                              const struct map_extent *extent)
{
    struct symbol_map *map = names->map;
    Dwarf_Die declaration = first_declaration(*die);
    uint32_t known = id_map_find(&names->functions, (uintptr_t)declaration.addr);
    if (known != NO_ID)
        return known;

    struct map_function function = {.name = "[unnamed]", .flags = MAP_NAMELESS};
    const char *symbol = extent ? NULL : symbol_of(names, die, &declaration);
    if (extent)
        function = map->functions[extent->function];
    else if (symbol)
        function = symbol_map_function(map, symbol);
    function.file = debug_names_file(names, die, DW_AT_decl_file);
    function.line = die_number(die, DW_AT_decl_line);

    Dwarf_Die unit;
    const char *name = die_text(&declaration, DW_AT_name);
    if (function.flags & MAP_OPENMP_BODY) {
        describe_openmp_body(names, die, &function);
    } else if (name && dwarf_diecu(&declaration, &unit, NULL, NULL)) {
        /* A Fortran program that is called main must not merge with the main that calls it. */
        bool is_fortran_name = is_fortran(&unit) && strcmp(name, "main") != 0;
        /* In C, what looks like the symbol of a Fortran procedure is just a name. */
        bool is_own_symbol = function.symbol && g_str_has_suffix(name, "_") &&
                             strncmp(function.symbol, name, strlen(name)) == 0;
        bool is_still_mangled = g_str_has_prefix(function.name, "_Z");
        if (is_fortran_name || is_own_symbol || is_still_mangled || (function.flags & MAP_NAMELESS))
            qualify(names, &unit, &declaration, &function);
    }
    uint32_t id = array_append(map->functions, map->function_count, function);
    id_map_intern(&names->functions, (uintptr_t)declaration.addr, id);
    return id;
}
