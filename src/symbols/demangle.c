#include "symbols/demangle.h"

#include <glib.h>
#include <libiberty/demangle.h>
#include <setjmp.h>

/* Back references let a name double with every few letters of its symbol. */
enum {
    LONGEST_NAME = 1 << 20
};

struct output {
    GString *name;
    jmp_buf escape; /* The demangler has only its stack, so it can be left at any point. */
};

static void append_piece(const char *piece, size_t length, void *context)
{
    struct output *output = context;
    if (output->name->len + length > LONGEST_NAME)
        longjmp(output->escape, 1);
    g_string_append_len(output->name, piece, (gssize)length);
}

static bool write_name(const char *symbol, int options, struct output *output)
{
    if (setjmp(output->escape) != 0)
        return false;
    return cplus_demangle_v3_callback(symbol, options, append_piece, output);
}

char *demangle(const char *symbol, bool with_return_type)
{
    /* The prefix matters: the demangler would also read the C functions a and f, as types. */
    if (!g_str_has_prefix(symbol, "_Z"))
        return NULL;
    struct output output = {.name = g_string_sized_new(256)};
    int options = DMGL_PARAMS | DMGL_ANSI | (with_return_type ? 0 : DMGL_RET_DROP);
    return g_string_free(output.name, !write_name(symbol, options, &output));
}
