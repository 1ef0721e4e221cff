/* Names for communicators on which all their members agree without a message.
 * One is known by its members, and by how many with the same members were made before it: making
 * one is collective, so every member counts alike. */
#pragma once

#include "sampler/mpi/call.h"

struct identity {
    uint64_t number;
    bool is_second_side; /* Of an intercommunicator. */
};

/* For a new communicator with the members of `model`. */
struct identity identity_take(word model, bool is_inter);
