/* What a Valgrind command line asks for. docs/reference/valgrind.md lists the flags. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "support/cleanup.h"

enum valgrind_tool {
    TOOL_CALLGRIND = 1,
    TOOL_CACHEGRIND = 2,
};

enum rule_kind {
    RULE_DUMP_BEFORE,
    RULE_DUMP_AFTER,
    RULE_ZERO_BEFORE,
    RULE_TOGGLE,
    RULE_SKIP,
    RULE_CALLERS,
    RULE_RECURSIONS,
};

/* A flag that names functions. */
struct function_rule {
    enum rule_kind kind;
    uint64_t number;
    const char *pattern;
    bool has_matched; /* Set once the program has called such a function. */
};

/* A library whose soname matches must have code under a symbol that matches. */
struct symbol_requirement {
    char *library;
    const char *symbol;
};

/* Text that was not given is NULL. */
struct valgrind_options {
    enum valgrind_tool tool;
    char **command;
    GPtrArray *words; /* Every flag in the order that counts. It owns the text below. */

    bool wants_help, wants_version;
    int verbosity; /* 0 with -q, 2 with -v. */
    bool stamps_time, silences_forks;
    uint64_t log_descriptor;
    const char *log_file, *log_socket;

    bool traces_children, can_be_controlled;
    const char *skipped_programs, *skipped_arguments;
    uint64_t stack_size;

    const char *out_file;
    bool dumps_lines, dumps_addresses, compresses_names, compresses_positions, combines_dumps;
    bool demangles, shows_below_main;
    const char *debug_path;
    bool trusts_debug_path;

    bool lists_descriptors, lists_standard_descriptors;
    struct symbol_requirement *requirements;
    uint32_t requirement_count;

    uint64_t dump_every_blocks;
    bool instruments_at_start, collects_at_start;
    bool collects_jumps, collects_bus;
    uint64_t system_time_unit; /* In nanoseconds; 0 for no timing. */

    bool separates_threads, skips_stubs, skips_direct_recursion;
    uint64_t callers, recursions;
    struct function_rule *rules;
    uint32_t rule_count;

    bool simulates_cache, simulates_branches;
    const char *instruction_cache, *data_cache, *last_cache;
};

/* Whether `words`, which follow the program's own name, are meant for a Valgrind tool. */
bool asks_for_valgrind(char **words);

/* Also reads ~/.valgrindrc, VALGRIND_OPTS and ./.valgrindrc. Returns NULL on failure. */
struct valgrind_options *valgrind_options_read(char **words, GError **error);
void valgrind_options_destroy(struct valgrind_options *options);
DEFINE_CLEANUP(valgrind_options, valgrind_options_destroy)

static inline const char *tool_name(enum valgrind_tool tool)
{
    return tool == TOOL_CACHEGRIND ? "cachegrind" : "callgrind";
}
