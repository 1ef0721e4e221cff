/* A function's or a file's cost, beside its source lines or its instructions. */
#pragma once

#include "analysis/calls/call_graph.h"
#include "analysis/view/charges.h"
#include "symbols/instruction.h"

/* What is annotated: a source file, or else the functions of one name with their OpenMP bodies. */
struct subject {
    uint32_t file;
    uint32_t function; /* One of `functions`. */
    bool *functions;   /* By function id. */
};

/* `text` is the end of a file's path, or what lookup_function takes. */
bool subject_find(struct subject *subject, const struct profile *profile, const char *text,
                  GError **error);
void subject_deinit(struct subject *subject);

static inline bool subject_has(const struct subject *subject, const struct location *location)
{
    return subject->file != NO_ID ? location->file == subject->file
                                  : subject->functions[location->function];
}

struct row_costs {
    struct cost self;
    struct cost inclusive; /* With what it calls, inlined or not. Recursion counts once. */
    uint64_t executions;   /* 0 if unknown. */
};

struct annotated_line {
    uint32_t file;     /* NO_ID, like... */
    uint32_t number;   /* ...0, for code without a line. */
    uint32_t function; /* The one with the most cost here; NO_ID where there is none. */
    /* `executions` is that of the line's most executed instruction, summed over its copies. */
    struct row_costs costs;
    struct charge charge;
    const struct call_site **calls; /* By falling cost. */
    uint32_t call_count;
};

struct source_annotation {
    struct call_graph *graph;
    struct row_costs total;
    /* By file, then number. They include the lines without cost, where the text is at hand. */
    struct annotated_line *lines;
    uint32_t line_count;
};

struct source_annotation *annotate_source(const struct view *view, const struct subject *subject);
void source_annotation_destroy(struct source_annotation *annotation);
DEFINE_CLEANUP(source_annotation, source_annotation_destroy)

struct annotated_instruction {
    struct instruction instruction;
    uint32_t module;
    uint64_t extent;      /* Where the stretch of code that holds it starts... */
    const char *holder;   /* ...and that stretch's symbol, or else its function's name. */
    const char *function; /* The innermost, where code is inlined. */
    const char *file;
    uint32_t line;
    const char *callee; /* NULL unless it calls or tail-calls something with a name. */
    struct row_costs costs;
    uint64_t taken; /* How often it jumped. */
};

struct code_annotation {
    struct row_costs total;
    struct annotated_instruction *rows; /* By module, then address. */
    uint32_t row_count;
    bool is_partial; /* Some code with cost is not at hand. */
    GStringChunk *texts;
};

/* The view must keep inlining. Code that was inlined into the subject counts as its own. */
struct code_annotation *annotate_code(const struct view *view, const struct subject *subject);
void code_annotation_destroy(struct code_annotation *annotation);
DEFINE_CLEANUP(code_annotation, code_annotation_destroy)

/* By location; all zero in a sampled profile. */
uint64_t *count_executions(const struct view *view);

/* Adds each frame's cost to `rows[ids[frame]]`, or to none for NO_ID, and returns the cost of all
 * those frames together. The rows are `row_size` bytes apart. */
struct row_costs sum_rows(const struct view *view, const uint32_t *ids, struct row_costs *rows,
                          uint32_t row_count, size_t row_size);
