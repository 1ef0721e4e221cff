#include "formats/html/text_column.h"

#include <string.h>

#include "support/array.h"
#include "support/text_set.h"

struct text_column {
    struct text_set distinct;
    GStringChunk *storage;
    int64_t *ids;
    size_t count;
};

struct text_column *text_column_create(void)
{
    struct text_column *column = g_new0(struct text_column, 1);
    column->storage = g_string_chunk_new(64 << 10);
    return column;
}

void text_column_append(struct text_column *column, const char *text)
{
    uint32_t id =
        text ? text_set_intern(&column->distinct, column->storage, text, strlen(text)) : NO_ID;
    array_append(column->ids, column->count, page_id(id));
}

json_t *text_column_finish(struct text_column *column, struct page *page)
{
    json_t *packed = page_add_column(page, column->ids, column->count);
    json_t *texts = add_member(packed, "texts", json_array());
    for (uint32_t id = 0; id < column->distinct.count; id++)
        json_array_append_new(texts, json_text(column->distinct.texts[id]));
    text_set_deinit(&column->distinct);
    g_string_chunk_free(column->storage);
    g_free(column->ids);
    g_free(column);
    return packed;
}
