/* The input is a symbol, or a function's name from another profiler's file. */
#include "symbols/names.h"

#include "exercise.h"
#include "support/short_names.h"

static void shorten(const char *name)
{
    g_free(bare_function_name(name));
    g_free(restyle_function_name(name, (struct name_style){0, true, true}));
    g_free(restyle_function_name(name, (struct name_style){1, false, false}));
    g_assert_cmpuint(openmp_parent_length(name), <=, strlen(name));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *padded = g_strndup((const char *)data, size);
    g_autofree char *symbol = g_strdup(padded);
    GStringChunk *texts = g_string_chunk_new(size);
    g_assert_cmpuint(symbol_stem_length(symbol), <=, strlen(symbol));
    g_assert_cmpint(openmp_symbol_parent(symbol), <=, strlen(symbol));
    shorten(symbol);
    shorten(readable_name(texts, symbol).name);
    g_string_chunk_free(texts);
    return 0;
}
