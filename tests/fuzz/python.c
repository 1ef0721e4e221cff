/* The input is a code object's line table in each format, and then the source of a script. */
#include "exercise.h"
#include "python/line_table.h"
#include "symbols/python_scopes.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const uint64_t offsets[] = {0, size, 16 * size, UINT64_MAX};
    for (unsigned minor = 9; minor <= 11; minor++) {
        for (size_t index = 0; index < G_N_ELEMENTS(offsets); index++) {
            struct byte_span table = {data, size};
            g_assert(python_line_of(minor, table, 1, offsets[index]) <= INT32_MAX);
            g_assert(python_line_of(minor, table, UINT32_MAX, offsets[index]) <= INT32_MAX);
        }
    }
    g_autofree char *text = g_strndup((const char *)data, size);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    uint32_t count = g_strv_length(lines);
    struct python_scopes *scopes = python_scopes_create(lines, count);
    for (uint32_t line = 0; line <= count + 1; line++) {
        g_autofree char *name = python_qualified_name(scopes, "f", line);
        g_assert(g_str_has_suffix(name, "f"));
    }
    python_scopes_destroy(scopes);
    return 0;
}
