/* Works out how each value of a loop changes from pass to pass. */
#pragma once

#include "analysis/loops/values.h"

/* Fills in the changes of the symbols. */
void find_changes(struct pass *pass);

struct change change_of(const struct pass *pass, uint32_t value);

static inline bool is_regular(struct change change)
{
    return change.kind <= CHANGE_RUN_TIME;
}

/* Whether each pass adds the same amount to it, and not nothing. */
bool is_induction(const struct pass *pass, const struct cell *cell);

/* Whether it counts up and at times starts again, as the inner index of collapsed loops does. */
bool is_wrapping_counter(const struct pass *pass, const struct cell *cell);
