/* What the engine is asked to do. Settings arrive as NAME=VALUE words, are fixed before the
 * program starts, and reach every program that it executes. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    SETTING_WORD_LIMIT = 1024
};

/* What the flags of --tool=callgrind and --tool=cachegrind ask for. */
struct callgrind_settings {
    uint64_t is_cachegrind;
    uint64_t instruments, collects; /* At the start. */
    uint64_t has_rules, has_toggles;
    uint64_t separates_threads;
    uint64_t dump_every;
    uint64_t counts_bus;
    uint64_t system_time_unit; /* In nanoseconds. */
};

struct settings {
    const char *profile;      /* The folder's absolute path. */
    const char *keeper;       /* The socket that takes the binaries, or NULL. */
    const char *phase_finder; /* Likewise, for --phase-at. */
    uint64_t deadline;        /* The end of --duration, from the Unix epoch; or 0. */
    uint64_t follows_exec;
    uint64_t checkpoint_milliseconds; /* 0 for none. */
    uint64_t folds_stubs;

    uint64_t keeps_contexts; /* If not, all calls are children of the root. */
    uint64_t context_limit;
    /* What the folding of recursion must preserve: see counting/recursion.h. */
    uint64_t recursions, callers, skips_direct_recursion;

    const char *dump_writer; /* The socket of the process that reads the files while they grow. */
    struct callgrind_settings callgrind;

    const char *caches[3]; /* "SIZE,WAYS,LINE" of I1, D1 and LL; NULL unless they are simulated. */
    const char *middle_cache; /* Likewise of L2, with `counts_traffic`. */
    uint64_t counts_traffic;
    uint64_t keeps_variables;
    uint64_t has_bursts;
    uint64_t burst_seed; /* 0 for a random one. */
    uint64_t modify_is_read;
    uint64_t simulates_branches;

    /* These stress the rare paths, and must change no count. */
    uint64_t links;
    uint64_t hot_count; /* The passes before a trace is made: a power of two, or 0 for never. */
    uint64_t code_cache_size;
    uint64_t new_context_limit; /* See tallies_are_mostly_new. */
    uint64_t keeps_code_far;    /* Rewrites operands as if the program were out of reach. */

    /* Every word, in order, for those that may be repeated. */
    const char *words[SETTING_WORD_LIMIT];
    unsigned word_count;
};

extern struct settings settings;

/* Keeps `word`, which must stay valid. Gives up if it is no setting. */
void settings_add(const char *word);
