#include "symbols/body_parents.h"

#include "symbols/instruction.h"
#include "symbols/names.h"

enum {
    STRETCHES_SEARCHED = 256
};

static bool takes_address(const struct binary *binary, const struct code_stretch *stretch,
                          uint64_t body)
{
    struct code_reader reader = {binary_bytes(binary, stretch->start), stretch->start};
    reader.code.size = MIN(reader.code.size, stretch->end - stretch->start);
    for (struct instruction next; instruction_read(&reader, &next);) {
        if (next.data == body || next.target == body || next.immediate == body)
            return true;
    }
    return false;
}

const char *find_body_parent(const struct binary *binary, struct symbol_table *symbols,
                             uint64_t body)
{
    struct code_stretch stretch = {.start = body};
    for (int left = STRETCHES_SEARCHED; left > 0 && binary->is_decodable && stretch.start > 0;
         left--) {
        stretch = symbol_table_find(symbols, stretch.start - 1);
        if (!stretch.symbol || !takes_address(binary, &stretch, body))
            continue;
        if (openmp_symbol_parent(stretch.symbol) < 0)
            return stretch.symbol;
        body = stretch.start;
    }
    return NULL;
}
