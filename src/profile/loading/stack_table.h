/* The stacks that one image has defined, and their nodes in the profile. */
#pragma once

#include "profile/loading/image.h"

struct stack {
    uint64_t digest; /* Of all its frames; 0 for a stack that is not known. */
    uint32_t node;
    bool is_complete;
};

/* A zeroed struct is empty. Free `stacks` with g_free. */
struct stack_table {
    struct stack *stacks; /* By id, from 1. */
    uint32_t count;
};

/* Its node is NO_ID for NO_STACK; and for an id that was never defined, after failing `fields`. */
struct stack find_stack(const struct stack_table *table, uint64_t id, struct byte_reader *fields);

/* Reads the fields of a RECORD_STACKS. */
void read_stacks(struct image *image, struct stack_table *table, struct byte_reader *fields);
