/* Lists of sums by period, the latest slice first. 0 is the empty list.
 * Safe at signal time, for one thread at a time. */
#pragma once

#include "sampler/periods/tally.h"

struct cell {
    struct sums sums;
    uint32_t next;
    uint16_t phase;
    uint16_t index; /* Of its slice, on the present grid. */
};

/* NULL at a list's end. */
struct cell *cell_at(uint32_t id);

/* In all lists. */
uint32_t cells_count(void);

/* False when memory has run out. */
bool cells_add(uint32_t *list, struct cell addition);

/* Adds all cells of `from` to `to`, which may be the same, on a grid that is 2^shift times wider.
 */
void cells_move(uint32_t *from, uint32_t *to, unsigned shift);

/* In a forked child. */
void cells_forget(void);
