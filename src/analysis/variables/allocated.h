/* Names what a call allocates, from the text of its statement. */
#pragma once

#include "profile/profile.h"

/* `location` is a call in own code, or in what is inlined there. Gives the variable, interned; "a
 * or b" if the statement allocates several and its code does not tell which; and NULL for a
 * temporary, or without the source. */
const char *allocated_variable(const struct profile *profile, uint32_t location);
