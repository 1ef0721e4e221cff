/* The values in one pass of a loop, in terms of those at the start of the pass.
 *
 * A *cell* is a register, or memory at an address that the loop does not change, such as a stack
 * slot. A value is a sum of multiples of *symbols*: what a cell held at the start, or the result of
 * something that is not such a sum. */
#pragma once

#include "analysis/loops/step.h"
#include "base/id_map.h"

enum {
    PART_LIMIT = 6
};

struct value {
    int64_t constant;
    uint32_t count;
    uint32_t symbols[PART_LIMIT]; /* In rising order. */
    int64_t factors[PART_LIMIT];
};

/* How a value differs from one pass to the next, from the tamest to the wildest. */
enum change_kind {
    CHANGE_NONE,
    CHANGE_CONSTANT,
    CHANGE_RUN_TIME, /* By the same amount each time, which the code does not show. */
    CHANGE_IRREGULAR,
    CHANGE_BY_DATA, /* It depends on what the loop reads from its arrays. */
};

struct change {
    enum change_kind kind;
    int64_t amount; /* If constant. */
};

enum symbol_kind {
    SYMBOL_START,
    SYMBOL_LOAD,   /* From no cell. The operand is the address. */
    SYMBOL_RESULT, /* Of `action`. Where two paths join, that is ACTION_SELECT. */
};

/* It comes after the symbols of its operands. */
struct symbol {
    enum symbol_kind kind;
    enum action action;
    bool is_scalar; /* Arithmetic on one floating-point number. */
    bool may_keep;  /* A joining of paths, whose first operand is what the cell had at the start. */
    uint32_t operands[SOURCE_LIMIT]; /* Values. */
    uint32_t operand_count;
    struct change change;
};

struct cell {
    uint32_t symbol;
    uint32_t start; /* Values. */
    uint32_t end;
};

/* A load or store that is to no cell. */
struct transfer {
    uint32_t instruction;
    uint32_t address; /* A value. */
    uint32_t datum;   /* The symbol that is loaded, or the value that is stored. */
    uint8_t size;
    bool is_store;
};

/* A block of the loop itself, and not of an inner one. */
struct visit {
    uint32_t block;
    uint32_t flags;   /* The value that its branch tests. */
    double chance;    /* That a pass comes here, if each branch goes either way equally often. */
    uint32_t ways_on; /* Within the loop. */
    bool leaves;
};

struct pass {
    struct value *values;
    struct symbol *symbols;
    struct cell *cells;
    struct transfer *transfers;
    struct visit *visits;
    uint32_t value_count, symbol_count, cell_count, transfer_count, visit_count;
};

/* These return the id of a new value. */
uint32_t add_constant(struct pass *pass, int64_t constant);
uint32_t add_symbol(struct pass *pass, struct symbol symbol);
uint32_t add_result(struct pass *pass, enum action action, uint32_t left, uint32_t right);
/* left + right * factor */
uint32_t add_multiple(struct pass *pass, uint32_t left_id, uint32_t right_id, int64_t factor);

/* The symbol that a value is, with nothing added; or NO_ID. */
static inline uint32_t value_symbol(const struct value *value)
{
    return value->count == 1 && value->factors[0] == 1 && value->constant == 0 ? value->symbols[0]
                                                                               : NO_ID;
}

/* Whether they differ by a constant at most. */
bool values_are_alike(const struct value *left, const struct value *right);
