/* Decides where in a block its accesses are checked.
 *
 * Borrowing registers costs as much as a check, so checks are made in batches. A batch goes before
 * one instruction, and takes all later accesses up to the next branch whose addresses can already
 * be told. Neighbouring accesses within a line's length share a check, and so do all fetches from
 * one line along a trace. Data accesses are simulated in the program's order, and those that must
 * hit are not checked. */
#pragma once

#include "exact/simulation/misses.h"
#include "exact/simulation/x86_64/effects.h"
#include "exact/translator/x86_64/scanner.h"

enum {
    POSITION_LIMIT = SCAN_LIMIT + STUB_LENGTH_LIMIT,
    PLANNED_ACCESS_LIMIT = POSITION_LIMIT * MEMORY_USE_LIMIT,
};

/* Equal ones are equal addresses, wherever they stand in a trace. */
struct symbolic_address {
    uint32_t base, index; /* Each value that the trace gives to a register has a number. */
    int64_t displacement;
};

/* A range of the plan's accesses, which form a run. */
struct check {
    struct operand address; /* In terms of the registers where its batch is. */
    int32_t low, high;      /* From there: the first byte touched, and one past the last. */
    struct symbolic_address symbol;
    uint32_t moment;
    uint16_t first, count;
    bool may_cross; /* Into a second line, even if no number in it is misaligned. */
};

/* The first instruction in a line that may not be the newest of its set. */
struct fetch {
    struct access access;
    uint64_t address;
    uint64_t unchecked; /* Its first byte that needs a check. */
    uint32_t moment;    /* 0 if any will do, since the trace has fetched nothing else of its set. */
};

struct batch {
    uint16_t first_check, check_count;
    uint16_t first_fetch, fetch_count;
};

/* A position is an instruction of the block or, after those, of its PLT stub. */
struct plan {
    struct effects effects[POSITION_LIMIT];
    struct batch batches[POSITION_LIMIT];
    struct check checks[PLANNED_ACCESS_LIMIT];
    struct access accesses[PLANNED_ACCESS_LIMIT];
    struct fetch fetches[POSITION_LIMIT];
    unsigned check_count, access_count, fetch_count;
    unsigned position_count;
};

/* `first` is the site of the block's first instruction. Without checks, it has only the effects. */
void plan_block(struct plan *plan, const struct site *first, bool has_checks);
