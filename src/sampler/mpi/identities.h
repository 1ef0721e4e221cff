/* Names for communicators on which all their members agree without a message.
 * One is known by its parent, its members, and how many such were made before it. Making one is
 * collective over the parent, so every member counts alike, even if threads make several at once.
 */
#pragma once

#include "sampler/mpi/call.h"

struct identity {
    uint64_t number;
    bool is_second_side; /* Of an intercommunicator. */
};

/* For a new communicator with the members of `model`. `parent` is an identity, or 0. */
struct identity identity_take(word model, bool is_inter, uint64_t parent);
