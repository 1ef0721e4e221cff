/* The input is an ELF file, of which every third address of the first pages is named. */
#include "exercise.h"
#include "symbols/resolver.h"
#include "symbols/variables.h"

enum {
    ADDRESSES = 700,
    STEP = 3
};

static void name_addresses(struct binary *binary)
{
    binary_compiler(binary);
    variable_table_destroy(variable_table_create(binary));
    struct wanted_address wanted[ADDRESSES];
    for (size_t index = 0; index < ADDRESSES; index++)
        wanted[index] = (struct wanted_address){.address = index * STEP, .wants_call = true};

    struct resolver *resolver = resolver_create(binary, "fuzzed");
    struct symbol_map *map = resolver_outline(resolver, wanted, ADDRESSES);
    g_autofree enum detail *details = g_new(enum detail, map->extent_count + 1);
    for (uint32_t extent = 0; extent < map->extent_count; extent++)
        details[extent] = extent % 2 ? DETAIL_NAMES : DETAIL_CALLS;
    g_array_unref(resolver_complete(resolver, map, details, wanted, ADDRESSES));
    for (size_t index = 0; index < ADDRESSES; index++)
        symbol_map_place(map, wanted[index].address, &(struct map_place){0});
    symbol_map_destroy(map);
    resolver_destroy(resolver);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct binary *binary = binary_open(file_holding(data, size));
    if (binary)
        name_addresses(binary);
    return 0;
}
