/* What --separate-callers, --separate-recs and --fn-skip make of the tree of calling contexts.
 * Contexts that Callgrind would not tell apart have the same variant. */
#pragma once

#include "callgrind/dumps/functions.h"
#include "profile/loading/count_definitions.h"

struct called_function {
    uint32_t identity; /* The same for a function's clones and fragments. */
    uint32_t entry;    /* A location. */
    uint16_t callers, recursions;
    bool is_skipped, is_fragment;
};

struct variant {
    uint32_t function;
    /* A variant, or 0; direct recursion adds none. Past as many callers as any flag asks for, the
     * chain is that of whichever context came first. */
    uint32_t caller;
    uint32_t level;     /* Of recursion. */
    uint32_t skip_site; /* The location that pays for a skipped function, or NO_ID. */
};

/* A context of the tree. */
struct sorted_context {
    uint32_t parent, continues_in;
    uint32_t variant;
    uint32_t function;
    uint32_t site;  /* A location; NO_ID at the start of a stack. */
    bool is_hidden; /* Its call enters a skipped function or a fragment, so the profile lacks it. */
    bool adds_level;
};

/* The first context and variant stand for none. */
struct variants {
    struct sorted_context *contexts;
    struct called_function *functions;
    struct variant *variants;
    uint32_t context_count, function_count, variant_count;
};

struct variants variants_find(struct profile *profile, const struct count_definitions *definitions,
                              struct function_finder *finder,
                              const struct valgrind_options *options);
void variants_deinit(struct variants *variants);
