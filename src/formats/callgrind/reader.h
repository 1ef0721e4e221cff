/* The state of reading one Callgrind file, shared by read.c (lines and endings), header.c (parts
 * and events), names.c (objects, files and functions), pieces.c and body.c (costs, calls and
 * jumps). Whatever returns false has said why through reader_reject. */
#pragma once

#include "profile/profile.h"
#include "recording/cache_geometry.h"
#include "support/run_map.h"

enum position_column {
    COLUMN_ADDRESS,
    COLUMN_BLOCK,
    COLUMN_LINE,
    COLUMN_KINDS,
};

struct position {
    uint64_t columns[COLUMN_KINDS];
};

enum name_kind {
    NAME_OBJECT,
    NAME_FILE,
    NAME_FUNCTION,
    NAME_KINDS,
};

/* A function as a file spells it. Several may be one function of the model. */
struct function_name {
    const char *symbol; /* Without the marks of recursion and callers. */
    bool is_routine;
    bool is_nested_destructor; /* Spelled with the mark of recursion. */
    uint32_t variant;          /* 0 unless it is spelled with its callers. */
    uint32_t function;         /* The last that it stood for, or NO_ID. */
    uint32_t file;             /* Where it did. */
};

struct names {
    struct run_map numbered[NAME_KINDS]; /* From "(12)" to an index into `meanings`. */
    uint32_t *meanings;                  /* A module, a file or an index into `functions`. */
    struct function_name *functions;
    uint32_t *by_symbol; /* By the id of a text: an index into `functions`, or NO_ID. */
    uint32_t meaning_count, function_count, symbol_count;
};

/* Where a call or jump goes. NO_ID means "where we are". */
struct destination {
    uint32_t module;
    uint32_t name;
    uint32_t file;
    bool has_file;
};

/* A "calls=", "jump=" or "jcnd=" line, which the next line completes. */
struct transfer {
    enum {
        TRANSFER_NONE,
        TRANSFER_CALL,
        TRANSFER_JUMP,
        TRANSFER_BRANCH
    } kind;
    uint32_t target;
    uint32_t variant; /* Of a callee. */
    uint64_t count;
    uint64_t executed;
    bool stays_in_function;
};

/* "event: X = 2 A + B" */
struct derived_event {
    const char *name;
    const char *formula;
    uint32_t metric;
    uint64_t factors[METRIC_LIMIT]; /* By column. */
};

struct part_header {
    unsigned given_keys;
    const char *command;
    uint64_t pid, part, thread;
    uint32_t rank;
    bool command_may_continue;
    bool has_summary, has_totals;
    uint64_t summary[METRIC_LIMIT], totals[METRIC_LIMIT];
    uint32_t column_count;
    enum position_column columns[COLUMN_KINDS];
    uint32_t event_count;
    uint32_t metrics[METRIC_LIMIT];
    uint32_t derived_count;
    struct derived_event derived[METRIC_LIMIT];
};

struct latest_rows {
    uint32_t *rows; /* By location or edge: its latest row of costs, or NO_ID. */
    uint32_t count;
};

struct reader {
    struct profile *profile;
    const char *path;
    bool folds_addresses;
    char *problem;

    enum producer {
        PRODUCER_UNKNOWN,
        PRODUCER_CALLGRIND,
        PRODUCER_CACHEGRIND,
        PRODUCER_SONDE,
        PRODUCER_XDEBUG,
        PRODUCER_OTHER,
    } producer;
    bool calls_are_placeholders;
    struct geometry caches[CACHE_LEVELS];
    uint32_t earlier_metric_count; /* How many the profile had before this part. */

    struct part_header header;
    uint32_t thread; /* NO_ID until the part's body begins. */
    uint64_t sums[METRIC_LIMIT];

    struct names names;
    uint32_t module, file, function_file, name, function;
    bool has_function_file;
    struct destination callee, jump_destination;
    struct transfer transfer;
    struct position base;
    uint32_t *last_locations; /* By function; most lines repeat it, and need no look-up. */
    uint32_t last_count;
    uint64_t call_sum;
    struct latest_rows self_rows, call_rows;

    struct id_map wholes; /* From a function that has turned out to be a piece of another. */
    struct id_map whole_variants;                            /* Likewise. */
    struct id_map nested_destructors, recursive_destructors; /* Sets of functions. */
};

G_GNUC_PRINTF(2, 3)
bool reader_reject(struct reader *reader, const char *format, ...);

static inline bool is_blank(char character)
{
    return character == ' ' || character == '\t';
}

static inline const char *skip_blanks(const char *text)
{
    while (is_blank(*text))
        text++;
    return text;
}

/* Reads a decimal or hexadecimal number. Returns what follows it, or NULL if there is none that
 * fits 64 bits. */
static inline const char *scan_number(const char *text, uint64_t *number)
{
    uint64_t value = 0;
    const char *start = text;
    if (text[0] == '0' && text[1] == 'x') {
        for (start = text += 2; g_ascii_isxdigit(*text); text++) {
            if (value >> 60)
                return NULL;
            value = value << 4 | (uint64_t)g_ascii_xdigit_value(*text);
        }
    } else {
        for (; *text >= '0' && *text <= '9'; text++) {
            if (__builtin_mul_overflow(value, 10, &value) ||
                __builtin_add_overflow(value, (uint64_t)(*text - '0'), &value))
                return NULL;
        }
    }
    *number = value;
    return text == start ? NULL : text;
}

/* header.c */
bool header_knows_key(const char *key);
bool header_read(struct reader *reader, const char *key, const char *value);
void header_continue_command(struct reader *reader);
bool part_begin(struct reader *reader);
/* Whether the part has the last line that its producer always writes. */
bool part_is_complete(const struct reader *reader);
void part_finish(struct reader *reader);

/* events.c */
bool events_read_list(struct reader *reader, const char *list);
bool events_read_definition(struct reader *reader, const char *definition);
void events_resolve_definitions(struct reader *reader);
/* Warns if the part's events are not those of what it is summed with. */
void events_check_agreement(struct reader *reader);

/* names.c */
void names_deinit(struct names *names);
/* Gives a module, a file or an index into names.functions. */
bool names_read(struct reader *reader, enum name_kind kind, const char *text, uint32_t *meaning);
uint32_t names_function(struct reader *reader, uint32_t name, uint32_t module, uint32_t file);

/* pieces.c */
/* Whether a transfer from the current name to `callee_name` stays within a function. */
bool pieces_continue(struct reader *reader, uint32_t caller, uint32_t callee, uint32_t callee_name);
void pieces_finish(struct reader *reader);

/* body.c */
void body_begin(struct reader *reader);
bool body_read_costs(struct reader *reader, const char *line);
bool body_read_key(struct reader *reader, const char *key, const char *value);
/* Reads at most one number per event, and tells how many there were. */
bool scan_costs(struct reader *reader, const char *text, uint64_t *costs, uint32_t *count);
