/* The variable that each stack of the heap allocates. No filter changes it. */
#pragma once

#include "profile/profile.h"

struct stack_names {
    const char **variables; /* By node. NULL if unknown, or a temporary. */
    bool *has_several;      /* By location: whether the stacks that end there differ in that. */
};

struct stack_names *stack_names_create(const struct profile *profile);
void stack_names_destroy(struct stack_names *names);
DEFINE_CLEANUP(stack_names, stack_names_destroy)
