/* A number that stands for one line of one function, for sums by line. */
#pragma once

#include "profile/profile.h"
#include "symbols/identity.h"

/* The file counts too, as a function may include others. NO_ID has a key of its own. */
static inline uint64_t line_key(const struct profile *profile, uint32_t location)
{
    if (location == NO_ID)
        return 0;
    const struct location *place = &profile->locations[location];
    return identity_with_number(identity_with_number(0, id_pair(place->function, place->file)),
                                place->line);
}
