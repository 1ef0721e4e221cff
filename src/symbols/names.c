#include "symbols/names.h"

#include <string.h>

#include "symbols/routines.h"
#include "symbols/spellings.h"

#define BODY_LABEL "[OpenMP "

static bool is_clone_word(const char *word, size_t length)
{
    static const char *const words[] = {
        "cold",       "part", "constprop", "isra",   "clone",       "lto_priv",
        "localalias", "llvm", "__uniq",    "__part", "specialized", "default",
        "avx",        "avx2", "avx512f",   "A",      "V",           "Z"};
    if (length > 0 && strspn(word, "0123456789") >= length)
        return true;
    for (size_t known = 0; known < G_N_ELEMENTS(words); known++) {
        if (strlen(words[known]) == length && memcmp(words[known], word, length) == 0)
            return true;
    }
    return false;
}

size_t symbol_stem_length(const char *symbol)
{
    const char *demangled_clone = strstr(symbol, " [clone .");
    if (demangled_clone)
        return (size_t)(demangled_clone - symbol);
    if (g_str_has_prefix(symbol, "_Z"))
        return strcspn(symbol, ".");
    size_t length = strlen(symbol);
    for (const char *dot; (dot = memrchr(symbol, '.', length)) && dot > symbol;) {
        if (!is_clone_word(dot + 1, (size_t)(symbol + length - dot) - 1))
            break;
        length = (size_t)(dot - symbol);
    }
    return length;
}

bool symbol_is_fragment(const char *symbol)
{
    /* Not anywhere: __physics.cold_start_MOD_step is a procedure of a submodule. */
    const char *suffixes = symbol + symbol_stem_length(symbol);
    return strstr(suffixes, ".cold") || strstr(suffixes, ".part.") ||
           (strstr(symbol, ".omp_outlined") && strstr(symbol, "_debug__"));
}

ptrdiff_t openmp_symbol_parent(const char *symbol)
{
    /* GCC, LLVM (clang, flang) and Intel's LLVM-based compilers. */
    static const char *const marks[] = {"._omp_fn.", ".omp_outlined", ".omp_task_entry.",
                                        "..omp_par", ".DIR.OMP."};
    if (!strchr(symbol, '.'))
        return -1;
    for (size_t mark = 0; mark < G_N_ELEMENTS(marks); mark++) {
        const char *found = strstr(symbol, marks[mark]);
        if (found)
            return found - symbol;
    }
    return -1;
}

char *openmp_body_name(const char *parent, unsigned line)
{
    return g_strdup_printf("%s%s" BODY_LABEL "line %u]", parent ? parent : "", parent ? " " : "",
                           line);
}

bool is_openmp_body_name(const char *name)
{
    return strstr(name, BODY_LABEL "line ") || strstr(name, BODY_LABEL "body ");
}

size_t openmp_parent_length(const char *name)
{
    const char *label = strstr(name, BODY_LABEL);
    if (!label)
        return strlen(name);
    return label == name ? 0 : (size_t)(label - name) - 1;
}

static struct readable_name with_suffix(GStringChunk *texts, struct readable_name readable,
                                        const char *separator, const char *suffix)
{
    g_autofree char *name = g_strconcat(readable.name, separator, suffix, NULL);
    return (struct readable_name){.name = g_string_chunk_insert(texts, name),
                                  .scope = readable.scope,
                                  .is_fortran = readable.is_fortran};
}

/* Without a line, the compiler's numbering tells a function's bodies apart. */
static struct readable_name read_openmp_body(GStringChunk *texts, const char *symbol,
                                             size_t parent_length)
{
    const char *mark = symbol + parent_length;
    unsigned number = (unsigned)g_ascii_strtoull(mark + strcspn(mark, "0123456789"), NULL, 10);
    g_autofree char *label = g_strdup_printf(BODY_LABEL "body %u]", number);
    g_autofree char *parent = g_strndup(symbol, parent_length);
    if (g_str_has_suffix(parent, " [clone "))
        parent[parent_length - strlen(" [clone ")] = '\0';
    struct readable_name body =
        with_suffix(texts, readable_name(texts, parent), *parent ? " " : "", label);
    body.is_openmp_body = true;
    return body;
}

/* Intel's classic compilers write L_<parent>_<line>__par_region0_2_0, or __par_loop. */
static bool read_intel_body(GStringChunk *texts, const char *symbol, struct readable_name *body)
{
    const char *mark = g_str_has_prefix(symbol, "L_") ? strstr(symbol + 2, "__par_") : NULL;
    const char *line = mark ? memrchr(symbol + 2, '_', (size_t)(mark - symbol) - 2) : NULL;
    if (!line || !g_ascii_isdigit(line[1]))
        return false;
    g_autofree char *parent = g_strndup(symbol + 2, (size_t)(line - symbol) - 2);
    g_autofree char *label = openmp_body_name(NULL, (unsigned)g_ascii_strtoull(line + 1, NULL, 10));
    *body = with_suffix(texts, readable_name(texts, parent), " ", label);
    body->is_openmp_body = true;
    return true;
}

struct readable_name readable_name(GStringChunk *texts, const char *symbol)
{
    /* glibc's prefix for the aliases by which it calls itself. */
    if (g_str_has_prefix(symbol, "__GI_") && symbol[strlen("__GI_")])
        symbol += strlen("__GI_");
    if (g_str_has_suffix(symbol, "@plt")) {
        g_autofree char *callee = g_strndup(symbol, strcspn(symbol, "@"));
        return with_suffix(texts, readable_name(texts, callee), "", "@plt");
    }
    ptrdiff_t parent_length = openmp_symbol_parent(symbol);
    if (parent_length >= 0)
        return read_openmp_body(texts, symbol, (size_t)parent_length);
    struct readable_name readable = {.name = routine_implemented_by(symbol)};
    if (readable.name) {
        readable.is_routine = true;
        return readable;
    }
    g_autofree char *stem = g_strndup(symbol, symbol_stem_length(symbol));
    if (!read_intel_body(texts, stem, &readable) && !read_cpp_name(texts, stem, &readable) &&
        !read_fortran_name(texts, stem, &readable))
        readable.name = g_string_chunk_insert(texts, stem);
    return readable;
}
