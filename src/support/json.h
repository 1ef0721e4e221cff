/* JSON values that are null where the argument is NULL or not finite. Any bytes make valid text. */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdint.h>

json_t *json_text(const char *text);
json_t *json_texts(const GPtrArray *texts);
json_t *json_number(double value);
json_t *json_count(uint64_t count);

/* As seconds. */
static inline json_t *json_nanoseconds(uint64_t time)
{
    return json_number((double)time / 1e9);
}
