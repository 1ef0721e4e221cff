/* The static variables of a process that was recorded with --memory, such as COMMON blocks and
 * module arrays. They take memory only as far as they are touched. */
#pragma once

#include "profile/naming/variables.h"

struct static_data {
    uint64_t size;                        /* Of all. */
    const struct static_variable **large; /* Those of 100 kB or more, the largest first. */
    uint32_t large_count;
};

struct static_data *static_data_create(const struct profile *profile, uint32_t process);
void static_data_destroy(struct static_data *data);
DEFINE_CLEANUP(static_data, static_data_destroy)

static inline uint64_t variable_size(const struct static_variable *variable)
{
    return variable->end - variable->start;
}
