/* Writes a profile in the format of Callgrind or Cachegrind, one part per call.
 *
 * A counted profile is written as Callgrind would: inlined code belongs to the function that holds
 * it. A sampled one keeps its inlined calls unless the view drops them, and its recursive calls go
 * to "f'2", so that inclusive costs come out right in every reader. */
#pragma once

#include <stdio.h>

#include "analysis/view/view.h"

/* Names functions in place of the profile. Names with their callers can take hundreds of megabytes,
 * so each is made only as it is written. */
struct function_speller {
    void *context;
    uint64_t (*key)(void *context, uint32_t function);              /* Equal for equal names. */
    void (*spell)(void *context, uint32_t function, GString *name); /* Appends plain_bytes. */
};

/* Zeroed, these are Callgrind's defaults. */
struct callgrind_options {
    bool is_cachegrind; /* Lines and self costs only, uncompressed, with "summary:" last. */
    bool with_addresses;
    bool without_lines;
    bool with_jumps;
    bool without_calls;
    bool plain_names;
    bool plain_positions;
    const char *creator;                    /* Must start with "sonde"; NULL gives just that. */
    const uint32_t *metrics;                /* The events, in order; NULL for all the profile's. */
    uint32_t metric_count;                  /* Of `metrics`. */
    const struct function_speller *speller; /* NULL for the usual names. */
};

/* What is 0 or NULL is left out. */
struct callgrind_part {
    bool continues_file; /* It follows another part, so the file's opening lines are there. */
    const bool *threads; /* By thread id, the costs to sum; NULL for those of the view. */
    const char *command;
    uint32_t pid;
    uint32_t part;
    uint32_t thread; /* Callgrind counts from 1. */
    bool has_rank;
    uint32_t rank;
    const char *const *descriptions; /* For "desc:", like "Trigger: ...". Ends with NULL. */
};

/* The view's measure plays no part. To write all counts as they were recorded, it needs only its
 * profile and `costs`, if the part names the threads. The caller checks `output` for errors. */
void callgrind_write(FILE *output, const struct view *view, const struct callgrind_options *options,
                     const struct callgrind_part *part);
