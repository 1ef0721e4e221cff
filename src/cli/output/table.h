/* One table, printed as text, CSV or JSON. Add the columns, then the cells, row by row;
 * or, where there may be millions, set a `maker`, and only one row is ever held.
 * A cell has a value for scripts and a text for people. Text is fitted to the terminal:
 * optional columns go first, then names and paths are shortened. */
#pragma once

#include <jansson.h>
#include <stdint.h>

#include "cli/output/terminal.h"
#include "support/cleanup.h"
#include "support/json.h"

enum format {
    FORMAT_TEXT,
    FORMAT_CSV,
    FORMAT_JSON,
};

struct output {
    enum format format;
    struct terminal terminal;
    uint64_t top; /* How many rows to show. */
};

enum column_kind {
    COLUMN_NUMBER,   /* Aligned right, never shortened. */
    COLUMN_LABEL,    /* Aligned left, never shortened. */
    COLUMN_TEXT,     /* Cut at its end. */
    COLUMN_CODE,     /* Likewise, but it needs the room of a name. */
    COLUMN_FUNCTION, /* Loses template arguments and parameters before it is cut. */
    COLUMN_PATH,     /* Cut at its start. */
    COLUMN_PLACE,    /* Likewise, but it needs the room of a name. */
};

struct column {
    const char *key;     /* In CSV and JSON; NULL for a column of the text alone. */
    const char *heading; /* In text; NULL for a column of the data alone. */
    enum column_kind kind;
    unsigned optional; /* 0 always stays; the highest goes first when room is short. */
};

struct cell {
    json_t *value; /* NULL is unknown. */
    json_t *error; /* Mostly NULL. Else CSV and JSON add a column, whose key ends in "_error". */
    char *text;    /* NULL is blank. */
    char *prefix;  /* Faint, and never shortened: tree lines, indentation. */
    char *suffix;  /* Likewise, after the text. */
    size_t extra;  /* So many bytes at the end of the text go first, and together. */
    enum style style;
};

struct table;

/* Adds the cells of a row when they are needed, which may be more than once. */
struct row_maker {
    void (*add_row)(struct table *table, size_t row, const void *context);
    const void *context;
    size_t row_count;
};

struct table {
    const struct output *output;
    struct column *columns;
    struct cell *cells;
    uint32_t column_count;
    size_t cell_count;
    struct row_maker maker; /* Or all zero. */
    bool has_errors;        /* Some cell has. */
};

struct table *table_create(const struct output *output);
void table_destroy(struct table *table);
DEFINE_CLEANUP(table, table_destroy)

/* The column's texts must outlive the table. */
void table_add_column(struct table *table, struct column column);
void table_add_columns(struct table *table, const struct column *columns, size_t count);
/* Columns that only CSV and JSON show. */
void table_add_data_columns(struct table *table, const char *const *keys, size_t count);

static inline size_t table_row_count(const struct table *table)
{
    if (table->maker.add_row)
        return table->maker.row_count;
    return table->column_count ? table->cell_count / table->column_count : 0;
}

/* The cells of a row. A maker's last only until the next is asked for. */
const struct cell *table_row(struct table *table, size_t row);

/* Each adds the next cell, and returns it for adjustment until another is added. */

/* Takes over `value`, and copies `text`; either may be NULL. */
struct cell *table_add_cell(struct table *table, json_t *value, const char *text);
struct cell *table_add_text(struct table *table, const char *text);
struct cell *table_add_count(struct table *table, uint64_t count);
/* For ids, lines and ranks: no digit grouping, and unknown where it equals `unknown`. */
struct cell *table_add_number(struct table *table, uint64_t number, uint64_t unknown);
struct cell *table_add_bytes(struct table *table, uint64_t bytes);
struct cell *table_add_flag(struct table *table, bool flag);
/* NAN is unknown for these three. */
struct cell *table_add_seconds(struct table *table, double seconds);
struct cell *table_add_share(struct table *table, double share);
struct cell *table_add_real(struct table *table, double value, int decimals);
/* A bar of BAR_WIDTH columns at a share of 1. */
struct cell *table_add_bar(struct table *table, double share);

enum {
    BAR_WIDTH = 10
};

static inline struct cell *table_add_unknown(struct table *table)
{
    return table_add_cell(table, NULL, NULL);
}

static inline struct cell *table_add_known_bytes(struct table *table, uint64_t bytes, bool is_known)
{
    return is_known ? table_add_bytes(table, bytes) : table_add_unknown(table);
}

/* Prints every row. JSON is `head`, which is taken over and may be NULL, with "rows" added. */
void table_print(struct table *table, json_t *head);
