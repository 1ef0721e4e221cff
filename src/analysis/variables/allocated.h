/* Names what a call allocates, from the text of its statement. */
#pragma once

#include "profile/profile.h"

/* `location` is a call in own code, or in what is inlined there. Gives the variable, interned; "a
 * or b" if the statement allocates several and its code does not tell which; and NULL for a
 * temporary, or without the source. */
const char *allocated_variable(const struct profile *profile, uint32_t location);

/* Where own code allocates something, and what it is called. */
struct allocation_site {
    uint32_t location; /* Starts as NO_ID, and stays so without own code. */
    const char *variable;
    uint32_t function; /* That of `location`, or the caller that names it. */
};

/* Takes a stack's locations one by one, from the allocating call outwards, as long as it returns
 * true. What a function allocates and returns gets the name that its caller gives it. `known` is
 * for it to remember statements in. */
bool allocation_site_climb(struct allocation_site *site, struct id_map *known,
                           const struct profile *profile, uint32_t location);
