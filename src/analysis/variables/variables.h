/* Names the owners of data as the source does. Many owners may be one variable. */
#pragma once

#include "profile/owner_misses.h"

enum storage {
    STORAGE_UNKNOWN,
    STORAGE_STATIC,
    STORAGE_HEAP,
    STORAGE_STACK,
    /* These are no variables. */
    STORAGE_CODE,   /* Instructions that are fetched. */
    STORAGE_IN_MPI, /* Whatever the inside of an MPI call uses, where that is folded. */
    STORAGE_COUNT,
};

/* Text is interned, and NULL where it is unknown. */
struct variable {
    const char *name;
    const char *scope; /* As for a static_variable; on the heap, the function that allocates it. */
    const char *file;  /* Of its declaration or allocation. */
    const char *module;
    uint32_t line;
    enum storage storage;
};

struct variables {
    const struct profile *profile;
    struct variable *variables;
    uint32_t count;
    uint32_t *by_owner; /* NO_ID for an owner without misses. */
    struct id_map ids;
};

void variables_init(struct variables *variables, const struct profile *profile);
void variables_deinit(struct variables *variables);

uint32_t nameless_variable(struct variables *variables, enum storage storage);

/* "static", "heap" or "stack"; NULL for the others. */
const char *storage_name(enum storage storage);

/* For people: "physics::field", "u in /grid/", "[stack]". The caller frees it. */
char *describe_variable(const struct variable *variable);
