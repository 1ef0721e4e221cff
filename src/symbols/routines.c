#include "symbols/routines.h"

#include <glib.h>
#include <string.h>

#include "support/prefixes.h"

#define PRECISIONS(name) name, name "f", name "l"

static const char *const maths_routines[] = {
    PRECISIONS("acos"),      PRECISIONS("acosh"),  PRECISIONS("asin"),      PRECISIONS("asinh"),
    PRECISIONS("atan"),      PRECISIONS("atan2"),  PRECISIONS("atanh"),     PRECISIONS("cabs"),
    PRECISIONS("cbrt"),      PRECISIONS("ceil"),   PRECISIONS("cexp"),      PRECISIONS("clog"),
    PRECISIONS("cos"),       PRECISIONS("cosh"),   PRECISIONS("cpow"),      PRECISIONS("csqrt"),
    PRECISIONS("erf"),       PRECISIONS("erfc"),   PRECISIONS("exp"),       PRECISIONS("exp10"),
    PRECISIONS("exp2"),      PRECISIONS("expm1"),  PRECISIONS("floor"),     PRECISIONS("fmod"),
    PRECISIONS("hypot"),     PRECISIONS("lgamma"), PRECISIONS("log"),       PRECISIONS("log10"),
    PRECISIONS("log1p"),     PRECISIONS("log2"),   PRECISIONS("nearbyint"), PRECISIONS("pow"),
    PRECISIONS("remainder"), PRECISIONS("rint"),   PRECISIONS("round"),     PRECISIONS("sin"),
    PRECISIONS("sincos"),    PRECISIONS("sinh"),   PRECISIONS("sqrt"),      PRECISIONS("tan"),
    PRECISIONS("tanh"),      PRECISIONS("tgamma"), PRECISIONS("trunc"),     NULL};

static const char *const string_routines[] = {
    "memchr",  "memcmp",    "memcpy",    "memmove", "mempcpy",    "memrchr",
    "memset",  "rawmemchr", "stpcpy",    "stpncpy", "strcasecmp", "strncasecmp",
    "strcat",  "strchr",    "strchrnul", "strcmp",  "strcpy",     "strcspn",
    "strlen",  "strncat",   "strncmp",   "strncpy", "strnlen",    "strpbrk",
    "strrchr", "strspn",    "strstr",    "wcschr",  "wcscmp",     "wcscpy",
    "wcslen",  "wcsnlen",   "wmemchr",   "wmemcmp", "wmemset",    NULL};

static const char *find_word(const char *const *words, const char *word, size_t length)
{
    for (; *words && g_ascii_islower(*word); words++) {
        if (**words == *word && strncmp(*words, word, length) == 0 && (*words)[length] == '\0')
            return *words;
    }
    return NULL;
}

static const char *find_routine(const char *word, size_t length)
{
    const char *routine = find_word(maths_routines, word, length);
    return routine ? routine : find_word(string_routines, word, length);
}

static const char *first_routine_among_words(const char *words)
{
    while (*(words += strspn(words, "_."))) {
        size_t length = strcspn(words, "_.");
        const char *routine = find_routine(words, length);
        if (routine)
            return routine;
        words += length;
    }
    return NULL;
}

/* The number of lanes follows the name: exp2 is exp on two, and exp24 is exp2 on four. */
static const char *svml_routine(const char *word)
{
    size_t length = strcspn(word, "_.");
    const char *routine = NULL;
    for (size_t digits = 1; !routine && digits <= 2 && digits < length; digits++) {
        if (g_ascii_isdigit(word[length - digits]))
            routine = find_word(maths_routines, word, length - digits);
    }
    return routine;
}

/* The tag is checked, since __log_MOD_write is a procedure of the Fortran module log. */
static const char *glibc_routine(const char *word)
{
    static const char *const tags[] = {"_avx",    "_chk",  "_compat",  "_erms", "_evex",
                                       "_finite", "_fma",  "_generic", "_knl",  "_skx",
                                       "_sse",    "_ssse", NULL};
    size_t length = strcspn(word, "_.");
    const char *tag = word + length;
    bool is_variant = *tag != '_' || strcmp(tag, "_c") == 0 || has_any_prefix(tag, tags);
    return is_variant && !strstr(tag, "_MOD_") ? find_routine(word, length) : NULL;
}

const char *routine_implemented_by(const char *symbol)
{
    static const char *const vendors[] = {"__ieee754_", "__libm_",      "__bwr_",
                                          "__intel_",   "_intel_fast_", "amd_opt_",
                                          "amd_vrd",    "amd_vrs",      NULL};
    bool is_cpp = symbol[0] == '_' && symbol[1] == 'Z' && symbol[2] != 'G';
    if (is_cpp)
        return NULL;
    if (g_str_has_prefix(symbol, "__svml_"))
        return svml_routine(symbol + strlen("__svml_"));
    if (has_any_prefix(symbol, vendors))
        return first_routine_among_words(symbol);
    if (is_vector_routine(symbol)) {
        const char *scalar = strchr(symbol + 1, '_');
        return scalar ? glibc_routine(scalar + strspn(scalar, "_")) : NULL;
    }
    if (g_str_has_prefix(symbol, "__"))
        return glibc_routine(symbol + 2);
    size_t length = strcspn(symbol, ".");
    bool is_intel_variant = symbol[length] && g_ascii_isupper(symbol[length + 1]);
    return is_intel_variant ? find_routine(symbol, length) : NULL;
}

bool is_vector_routine(const char *symbol)
{
    /* The vector ABI puts a letter for the instruction set after _ZGV; C++ guards have none. */
    return (g_str_has_prefix(symbol, "_ZGV") && g_ascii_islower(symbol[4])) ||
           g_str_has_prefix(symbol, "__svml_") || g_str_has_prefix(symbol, "amd_vr");
}

bool is_maths_routine(const char *name)
{
    return find_word(maths_routines, name, strlen(name)) != NULL;
}

bool is_string_routine(const char *name)
{
    return find_word(string_routines, name, strlen(name)) != NULL;
}

bool is_allocator(const char *name)
{
    static const char *const names[] = {"malloc",         "calloc",        "realloc",  "free",
                                        "posix_memalign", "aligned_alloc", "memalign", NULL};
    static const char *const families[] = {"operator new", "operator delete",      "for_alloc",
                                           "for_dealloc",  "_FortranAAllocatable", NULL};
    return g_strv_contains(names, name) || has_any_prefix(name, families);
}

bool is_deallocator(const char *name)
{
    return strcmp(name, "free") == 0 || strstr(name, "delete") || strcasestr(name, "dealloc");
}

/* Both libm.so.6 and libm-2.28.so are "libm", but libm-solver.so is not. */
static bool is_library_among(const char *name, const char *const *libraries)
{
    if (!name || !strstr(name, ".so"))
        return false;
    const char *rest = name + strcspn(name, ".-");
    return (*rest == '.' || g_ascii_isdigit(rest[1]) || g_str_has_prefix(rest, "-linux")) &&
           find_word(libraries, name, (size_t)(rest - name));
}

bool is_maths_library(const char *name)
{
    static const char *const libraries[] = {
        "libm",        "libmvec",   "libimf",      "libsvml",        "libalm", "libamdlibm",
        "libopenlibm", "libpgmath", "libquadmath", "libsleefgnuabi", NULL};
    return is_library_among(name, libraries);
}

bool is_string_library(const char *name)
{
    static const char *const libraries[] = {"libc", "libintlc", "libirc", NULL};
    return is_library_among(name, libraries);
}

bool is_c_library(const char *name)
{
    static const char *const libraries[] = {"libc",  "libm",  "libmvec", "libpthread",
                                            "libdl", "librt", "ld",      NULL};
    return is_library_among(name, libraries);
}

bool is_openmp_library(const char *name)
{
    /* Python packages rename their copies, as in libgomp-a34b3233.so.1. */
    static const char *const runtimes[] = {"libgomp", "libomp.", "libomp-", "libiomp5", NULL};
    return name && has_any_prefix(name, runtimes);
}

bool is_mpi_library(const char *name)
{
    static const char *const parts[] = {"libmpi.",    "libmpi-",   "libmpi_",     "libmpich",
                                        "libmpifort", "libmpicxx", "libopen-pal", "libopen-rte",
                                        "libmca_",    "mca_",      NULL};
    return name && has_any_prefix(name, parts);
}

bool is_sonde_library(const char *name)
{
    return name && g_str_has_prefix(name, "libsonde-");
}

const char *mpi_c_name(const char *name)
{
    static GRegex *spellings;
    if (g_once_init_enter(&spellings))
        g_once_init_leave(
            &spellings,
            g_regex_new("^(?|p?mpi_(\\w+?)(?:_f08(?:ts)?(?:_large)?)?_*|ompi_(\\w+)_f)$",
                        G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL));
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(spellings, name, 0, &match))
        return NULL;
    g_autofree char *stem = g_match_info_fetch(match, 1);
    g_autofree char *lower = g_ascii_strdown(stem, -1);
    g_autofree char *result = g_strdup_printf("MPI_%c%s", g_ascii_toupper(lower[0]), lower + 1);
    return g_intern_string(result);
}
