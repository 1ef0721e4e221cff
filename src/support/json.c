#include "support/json.h"

#include <glib.h>
#include <math.h>

json_t *json_text(const char *text)
{
    if (!text)
        return json_null();
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string_nocheck(valid);
}

json_t *json_texts(const GPtrArray *texts)
{
    json_t *list = json_array();
    for (unsigned index = 0; index < texts->len; index++)
        json_array_append_new(list, json_text(texts->pdata[index]));
    return list;
}

json_t *json_number(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

json_t *json_count(uint64_t count)
{
    return count <= INT64_MAX ? json_integer((json_int_t)count) : json_real((double)count);
}
