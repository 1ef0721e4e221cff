/* A column of texts in a page. It holds each text once, since scopes and instructions repeat a
 * great deal, and a browser takes as long to open a page as its JSON is large. */
#pragma once

#include "formats/html/page.h"

struct text_column;

struct text_column *text_column_create(void);

/* `text` is copied, and may be NULL. */
void text_column_append(struct text_column *column, const char *text);

/* Destroys the column, and returns what stands for it in the JSON. */
json_t *text_column_finish(struct text_column *column, struct page *page);
