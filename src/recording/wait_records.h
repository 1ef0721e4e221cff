/* What a rank records so that a reader can tell who made it wait.
 * docs/internals/format/waits.md is the specification. Times are in ticks of the host's counter. */
#pragma once

#include "recording/records.h"

enum wait_record {
    RECORD_OPERATIONS = RECORD_FAMILY_WAITS,
    RECORD_GAPS,
};

/* Readers find the note by these words, so they must stay. */
#define OVERTAKEN_WILDCARD "A receive with a wildcard was overtaken"

/* What a rank is in a message or a collective. */
enum party {
    PARTY_SENDER,
    PARTY_RECEIVER,
    PARTY_PEER,   /* In a collective that nobody leaves until all have entered. */
    PARTY_MEMBER, /* In any other. */
    PARTY_ROOT,   /* Of a broadcast or scatter. */
    PARTY_COUNT,
};

/* What a call does for an operation. A blocking call does both. */
enum {
    OPERATION_STARTS = 1,
    OPERATION_ENDS = 2,
};

enum {
    PAST_LIMIT = 6,
    LENGTH_CLASSES = 128,
    KEY_BITS = 48,
    LOT_BITS = 32,
};

/* An MPI call, or the gap between that call and the one before it. */
struct past_stretch {
    uint32_t site : 31;
    uint32_t is_call : 1;
    float back; /* From its end to the operation's `entered`. */
    float length;
};

/* One call's share in one message or collective. */
struct operation {
    uint64_t key; /* The same on all ranks that take part, like... */
    uint32_t lot; /* ...this random number, which decides whether they keep it. */
    uint32_t site;
    uint64_t entered, left; /* A run of polls is one call. */
    float inside;           /* How much of that time was in MPI. */
    float weight;           /* No wait in the call, or for it, can be longer. */
    uint32_t partners;      /* How many other ranks start it. */
    uint32_t siblings;      /* How many operations the call ends, with this one. */
    uint16_t phase;
    uint8_t party, steps, past_count;
    struct past_stretch past[PAST_LIMIT]; /* The rank's latest long ones. */
};

/* An operation is kept by the larger of two chances: one that all have, and its weight over
 * `sure_weight`. As partners draw the same lot, they keep the same operations. */
struct thinning {
    double least_chance;
    double sure_weight;
};

static inline double thinning_chance(struct thinning thinning, double weight)
{
    double chance = weight < thinning.sure_weight ? weight / thinning.sure_weight : 1;
    return chance > thinning.least_chance ? chance : thinning.least_chance;
}

static inline bool lot_wins(uint32_t lot, double chance)
{
    return lot < chance * (double)(UINT64_C(1) << LOT_BITS);
}

static inline bool thinning_keeps(struct thinning thinning, uint32_t lot, double weight)
{
    return lot_wins(lot, thinning.least_chance) |
           (lot * thinning.sure_weight < weight * (double)(UINT64_C(1) << LOT_BITS));
}

/* Two classes for each doubling. */
static inline unsigned length_class(uint64_t ticks)
{
    unsigned top = 63 - (unsigned)__builtin_clzll(ticks | 2);
    return 2 * top + (ticks >> (top - 1) & 1);
}
