/* Turns DWARF's entries for functions and files into those of a symbol map, once each. */
#pragma once

#include <elfutils/libdw.h>

#include "symbols/symbol_map.h"
#include "symbols/symbol_table.h"

struct debug_names {
    struct symbol_map *map;
    struct symbol_table *symbols;
    GHashTable *paths;       /* From libdw's text to the map's. */
    GHashTable *children;    /* From an entry to its children, for finding parents. */
    struct id_map functions; /* From the entry that first declares a function. */
    Dwarf_Die unit;          /* The one being read. */
    GArray *subprograms;     /* Its Dwarf_Die that define a function. */
    struct id_map instances; /* From a function's first entry to one of those that has code. */
};

void debug_names_init(struct debug_names *names, struct symbol_map *map,
                      struct symbol_table *symbols);
void debug_names_deinit(struct debug_names *names);

void debug_names_enter_unit(struct debug_names *names, const Dwarf_Die *unit);
/* Add all of a unit's before asking for any of its functions. */
void debug_names_add_subprogram(struct debug_names *names, Dwarf_Die *subprogram);

/* The function of which `die` is the code, a clone or an inlined copy. `extent` holds its code,
 * and is NULL for an inlined copy. */
uint32_t debug_names_function(struct debug_names *names, Dwarf_Die *die,
                              const struct map_extent *extent);

/* A path from the current unit's line table, made absolute where the unit tells how. */
const char *debug_names_line_file(struct debug_names *names, uint32_t number);
/* The file that an attribute such as DW_AT_call_file numbers, or NULL. */
const char *debug_names_file(struct debug_names *names, Dwarf_Die *die, unsigned attribute);

/* These follow a clone or definition back to its declaration, and give 0 or NULL for nothing. */
uint32_t die_number(Dwarf_Die *die, unsigned attribute);
const char *die_text(Dwarf_Die *die, unsigned attribute);
