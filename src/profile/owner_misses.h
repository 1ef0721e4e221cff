/* The data misses of a profile of `record --cache`, by instruction and by who owned the address. */
#pragma once

#include "profile/profile.h"

enum owner_kind {
    OWNER_IS_UNKNOWN,
    OWNER_IS_STACK,
    OWNER_IS_ALLOCATOR,
    OWNER_IS_STATIC,
    OWNER_IS_CALL,
};

struct data_owner {
    enum owner_kind kind;
    uint32_t module; /* These three are for a static one: a stretch of the module's addresses. */
    uint64_t start;
    uint64_t size;
    uint32_t location; /* Of a call that allocates, or that leads to one. */
    uint32_t caller;   /* The call that led to this one, with a smaller id; or NO_ID. */
};

struct owner_miss {
    uint32_t location;
    uint32_t owner;
    uint32_t thread;
    uint32_t metric;
    uint64_t amount;
};

struct owner_misses {
    bool is_recorded;
    struct data_owner *owners; /* The first three are the only ones of their kinds. */
    struct owner_miss *misses; /* Several may differ only in their amounts. */
    uint32_t owner_count, miss_count;
    struct id_map static_ids, call_ids;
};

/* Never NULL. They are loaded only if the profile's wishes say so. */
struct owner_misses *profile_owner_misses(const struct profile *profile);

/* Finds its like or else adds it, and returns the id. */
uint32_t intern_data_owner(struct owner_misses *misses, struct data_owner owner);
