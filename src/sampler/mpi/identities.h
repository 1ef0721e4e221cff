/* Names for communicators on which all their members agree without a message.
 * One is known by its members, and by how many with the same members were made before it: making
 * and freeing are collective, so every member counts alike. */
#pragma once

#include "base/scramble.h"
#include "sampler/mpi/call.h"

struct identity {
    uint64_t members; /* A hash. */
    uint32_t ordinal;
    bool is_second_side; /* Of an intercommunicator. */
};

/* For a new communicator with the members of `model`. */
struct identity identity_take(word model, bool is_inter);

/* The newest is used again, so that making and freeing one in each step fills no table. */
void identity_release(struct identity identity);

static inline uint64_t identity_number(struct identity identity)
{
    return scramble(identity.members + identity.ordinal);
}
