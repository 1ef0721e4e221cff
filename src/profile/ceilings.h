/* The most that a machine can do, as measured after a run of `record --roofline`. */
#pragma once

#include "profile/profile.h"

/* Where data comes from. Traffic is what passes between a level and the one before it. */
enum data_level {
    LEVEL_L2,
    LEVEL_L3,
    LEVEL_MEMORY,
    LEVEL_COUNT,
};

/* A level gives more if lines also flow back, so it has a ceiling for three shares of those. */
enum traffic_mix {
    MIX_READ,   /* None. */
    MIX_TRIAD,  /* A quarter, as in STREAM's triad. */
    MIX_UPDATE, /* Half, which is the most. */
    MIX_COUNT,
};

/* Per second, summed over the threads. 0 for a level that the machine lacks. */
struct peaks {
    double vector_flops; /* In double precision. */
    double scalar_flops;
    double bytes[LEVEL_COUNT][MIX_COUNT];
};

struct ceilings {
    const char *host;
    uint32_t threads;
    uint32_t vector_bits;
    uint32_t line_size;
    struct peaks alone;    /* Of one thread on an idle machine. */
    struct peaks together; /* Of `threads` at once. */
};

/* NULL if none were measured. Of summed profiles, the first one's. */
const struct ceilings *profile_ceilings(const struct profile *profile);

/* Takes the fields of a RECORD_CEILINGS. */
void load_ceilings(struct profile *profile, struct byte_reader *fields);

bool save_ceilings(const struct ceilings *ceilings, const char *folder, GError **error);
