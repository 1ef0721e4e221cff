/* A page's data while it is being gathered. It is JSON, except that long columns of numbers are
 * packed apart and only referred to. viewer/src/data/decode.ts reads the result. */
#pragma once

#include "formats/html/html.h"
#include "support/json.h"

struct page {
    struct page_limits limits;
    GByteArray *columns;
    json_t *pruned;
    const char *note_prefix; /* Goes before each note about pruning. */
    bool shows_helpers;      /* See struct page_options. */
};

struct page *page_create(struct page_limits limits);
void page_destroy(struct page *page);
DEFINE_CLEANUP(page, page_destroy)

/* Tells the reader what was left out. */
G_GNUC_PRINTF(2, 3)
void page_note_pruning(struct page *page, const char *format, ...);

/* Returns what stands for the column in the JSON. */
json_t *page_add_column(struct page *page, const int64_t *values, size_t count);

/* Sets `key` of `object` to a column of `count` numbers: `value`, for each `row`. */
#define set_column(page, object, key, count, value)                                                \
    do {                                                                                           \
        size_t row_count = (count);                                                                \
        g_autofree int64_t *column = g_new(int64_t, row_count + 1);                                \
        for (size_t row = 0; row < row_count; row++)                                               \
            column[row] = (int64_t)(value);                                                        \
        json_object_set_new(object, key, page_add_column(page, column, row_count));                \
    } while (0)

/* The page's NO_ID is -1. */
static inline int64_t page_id(uint32_t id)
{
    return id == NO_ID ? -1 : (int64_t)id;
}

/* Adds `member` under `key`, and lends it. */
static inline json_t *add_member(json_t *object, const char *key, json_t *member)
{
    json_object_set_new(object, key, member);
    return member;
}

/* The text to put in the page, or NULL on failure. */
char *page_encode(const struct page *page, const json_t *data, GError **error);
