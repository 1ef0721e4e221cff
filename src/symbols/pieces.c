#include "symbols/pieces.h"

#include <glib.h>
#include <libiberty/demangle.h>
#include <string.h>

#include "support/name_syntax.h"
#include "support/prefixes.h"
#include "symbols/demangle.h"

#define DIGITS "0123456789"

static bool is_clone_word(const char *word, size_t length)
{
    static const char *const words[] = {"cold",        "part",     "constprop",  "isra",
                                        "clone",       "lto_priv", "localalias", "llvm",
                                        "__uniq",      "__part",   "eh",         "argprom",
                                        "specialized", "default",  "simdclone",  "resolver",
                                        "ifunc",       "A",        "V",          "Z"};
    static const char *const targets[] = {"avx", "sse", "ssse", "fma", "arch_", NULL};
    if (length > 0 && (strspn(word, DIGITS) >= length || has_any_prefix(word, targets)))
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
    /* A submodule's name follows a dot too: __physics.sse_kernels_MOD_step. */
    const char *last_part = strstr(symbol, "_MOD_") ?: symbol;
    for (const char *dot; (dot = memrchr(symbol, '.', length)) && dot > last_part;) {
        if (!is_clone_word(dot + 1, (size_t)(symbol + length - dot) - 1))
            break;
        length = (size_t)(dot - symbol);
    }
    return length;
}

size_t symbol_numbered_length(const char *symbol)
{
    static const char *const marks[] = {".", ".lto_priv.", ".llvm.", ".__uniq."};
    if (!strchr(symbol, '.') || symbol_is_initializer(symbol))
        return 0;
    const char *suffixes = symbol + symbol_stem_length(symbol);
    for (size_t mark = 0; mark < G_N_ELEMENTS(marks); mark++) {
        const char *number = text_after(suffixes, marks[mark]);
        if (number && g_ascii_isdigit(*number))
            return (size_t)(number - symbol) + strspn(number, DIGITS);
    }
    return 0;
}

/* The Itanium ABI's call-offset: h and one number, or v and two. NULL if there is none. */
static const char *after_call_offset(const char *at)
{
    if (!at || (*at != 'h' && *at != 'v'))
        return NULL;
    for (int numbers = *at++ == 'h' ? 1 : 2; at && numbers > 0; numbers--)
        at = text_after(at + strspn(at, "n" DIGITS), "_");
    return at;
}

/* The symbol of what a thunk calls, less its "_Z"; or NULL. */
static const char *after_mangled_thunk(const char *symbol)
{
    const char *covariant = text_after(symbol, "_ZTc");
    return after_call_offset(covariant ? after_call_offset(covariant) : text_after(symbol, "_ZT"));
}

/* What follows the prefix of a demangled thunk, or of a variant that takes vectors; or NULL. */
static const char *after_glue_prefix(const char *symbol)
{
    const char *variant = text_after(symbol, "_ZGV");
    if (variant && g_ascii_islower(*variant))
        return text_after(variant + strcspn(variant, "_"), "_");
    return text_after(symbol, "non-virtual thunk to ") ?:
           text_after(symbol, "virtual thunk to ")     ?:
                                                         text_after(symbol, "covariant return thunk to ");
}

/* gfortran puts the code of a procedure with ENTRY statements in master.0.NAME. */
static const char *after_master_prefix(const char *symbol)
{
    const char *number = text_after(symbol, "master.");
    const char *name = number && g_ascii_isdigit(*number)
                           ? text_after(number + strspn(number, DIGITS), ".")
                           : NULL;
    return name && name < symbol + symbol_stem_length(symbol) ? name : NULL;
}

/* The code of a coroutine, from GCC, takes a frame whose type is named after the symbol. */
static char *coroutine_owner(const char *symbol)
{
    const char *end = strstr(symbol, ".Frame");
    for (const char *at = symbol; end && (at = strstr(at + 1, "_Z")) && at < end;) {
        if (g_ascii_isdigit(at[-1]) || at[-1] == ':')
            return g_strndup(at, (size_t)(end - at));
    }
    return NULL;
}

char *symbol_owner(const char *symbol)
{
    char *coroutine = coroutine_owner(symbol);
    if (coroutine)
        return coroutine;
    const char *thunked = after_mangled_thunk(symbol);
    if (thunked)
        return g_strdup_printf("_Z%.*s", (int)strcspn(thunked, "."), thunked);
    const char *own = after_glue_prefix(symbol) ?: after_master_prefix(symbol);
    symbol = own && *own ? own : symbol;
    return g_strndup(symbol, symbol_stem_length(symbol));
}

bool symbol_is_initializer(const char *symbol)
{
    static const char *const prefixes[] = {"_GLOBAL__sub_I_",
                                           "__cxx_global_var_init",
                                           "_Z41__static_initialization_and_destruction_0",
                                           "__static_initialization_and_destruction_0",
                                           "__tls_init",
                                           NULL};
    return has_any_prefix(symbol, prefixes);
}

const char *lambda_glue_member(const char *name)
{
    if (!strpbrk(name, "{$"))
        return NULL;
    const char *member = NULL;
    bool is_closure = false;
    for (const char *at = name; *at; at = name_item_end(name, at)) {
        if (is_closure && (text_after(at, "::_FUN") || text_after(at, "::__invoke")))
            member = at + strlen("::");
        is_closure = text_after(at, "{lambda(") || *at == '$' ||
                     (is_closure && (*at == '_' || g_ascii_isdigit(*at)));
    }
    return member;
}

static bool is_glue(const char *symbol)
{
    g_autofree char *demangled =
        strstr(symbol, "4_FUN") || strstr(symbol, "8__invoke") ? demangle(symbol, false) : NULL;
    return after_mangled_thunk(symbol) || after_glue_prefix(symbol) ||
           g_str_has_prefix(symbol, "_GLOBAL__sub_I_") || lambda_glue_member(demangled ?: symbol);
}

static bool has_any_word(const char *text, const char *const *words)
{
    while (*words && !strstr(text, *words))
        words++;
    return *words != NULL;
}

enum piece symbol_piece(const char *symbol)
{
    static const char *const blocks[] = {".cold", ".__part.", ".eh", NULL};
    static const char *const parts[] = {".part.", ".actor", ".resume", ".__await_suspend", NULL};
    const char *suffixes = symbol + symbol_stem_length(symbol);
    if (has_any_word(suffixes, blocks))
        return PIECE_BLOCKS;
    if (has_any_word(suffixes, parts) || after_master_prefix(symbol) ||
        (strstr(symbol, ".omp_outlined") && strstr(symbol, "_debug__")))
        return PIECE_PART;
    if (is_glue(symbol))
        return PIECE_GLUE;
    enum {
        LONGEST_PARSED = 1024 /* The parser takes its memory from the stack. */
    };
    if (!g_str_has_prefix(symbol, "_Z") || strlen(symbol) > LONGEST_PARSED)
        return PIECE_WHOLE;
    /* Each question parses the whole symbol. */
    if (is_gnu_v3_mangled_ctor(symbol) == gnu_v3_complete_object_ctor)
        return PIECE_COMPLETE;
    enum gnu_v3_dtor_kinds destructor = is_gnu_v3_mangled_dtor(symbol);
    return destructor == gnu_v3_deleting_dtor          ? PIECE_DELETING
           : destructor == gnu_v3_complete_object_dtor ? PIECE_COMPLETE
                                                       : PIECE_WHOLE;
}

bool symbol_continues(const char *from, const char *to)
{
    enum piece entered = symbol_piece(to);
    if (strcmp(from, to) == 0)
        return entered == PIECE_BLOCKS;
    enum piece left = symbol_piece(from);
    return entered < PIECE_WHOLE || left > entered || left == PIECE_GLUE;
}
