#include "symbols/twins.h"

#include <string.h>

#include "support/name_syntax.h"
#include "symbols/names.h"

/* Libraries give one function several symbols on purpose: weak ones, versions, and inner names. */
static bool may_be_twin(const struct alias *alias, const struct readable_name *readable)
{
    if (strchr(alias->symbol, '@') || readable->is_routine)
        return false;
    bool is_cpp = g_str_has_prefix(alias->symbol, "_Z") && strchr(readable->name, '(');
    return is_cpp || readable->scope || (!alias->is_weak && readable->name[0] != '_');
}

/* The same for the spellings that a library offers to each compiler: solve, SOLVE, solve64_. */
static char *spelling_key(const char *name)
{
    char *key = g_ascii_strdown(name, -1);
    size_t length = strlen(key);
    while (length > 0 && key[length - 1] == '_')
        key[--length] = '\0';
    if (g_str_has_suffix(key, "64"))
        key[length - 2] = '\0';
    return key;
}

/* By far the commonest aliases, and not worth demangling: the symbols of one constructor or
 * destructor, which differ in one digit. */
static bool are_variants(const char *left, const char *right)
{
    size_t same = 0;
    while (left[same] && left[same] == right[same])
        same++;
    return same > 0 && (left[same - 1] == 'C' || left[same - 1] == 'D') && left[same] &&
           right[same] && strcmp(left + same + 1, right + same + 1) == 0 &&
           symbol_piece(left[same] == '1' ? left : right) == PIECE_COMPLETE;
}

bool has_inner_name(const GArray *aliases)
{
    const struct alias *first = (const struct alias *)aliases->data;
    g_autoptr(GHashTable) outer_names = NULL;
    for (unsigned index = 0; index < aliases->len; index++) {
        if (!g_str_has_prefix(first[index].symbol, "__"))
            continue;
        outer_names = outer_names ?: g_hash_table_new(g_str_hash, g_str_equal);
        g_hash_table_add(outer_names, (void *)(first[index].symbol + strlen("__")));
    }
    for (unsigned index = 0; outer_names && index < aliases->len; index++) {
        if (g_hash_table_contains(outer_names, first[index].symbol))
            return true;
    }
    return false;
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

bool name_twins(struct symbol_map *map, const GArray *aliases, uint32_t object,
                struct map_function *function)
{
    const struct alias *first = (const struct alias *)aliases->data;
    if (aliases->len < 2 || (aliases->len == 2 && are_variants(first[0].symbol, first[1].symbol)))
        return false;
    g_autoptr(GStringChunk) scratch = g_string_chunk_new(1 << 10);
    g_autoptr(GHashTable) keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (unsigned index = 0; index < aliases->len; index++) {
        const struct alias *alias = &first[index];
        struct readable_name readable = readable_name(scratch, alias->symbol);
        if (may_be_twin(alias, &readable) &&
            g_hash_table_add(keys, strchr(readable.name, '(') ? g_strdup(readable.name)
                                                              : spelling_key(readable.name)))
            g_ptr_array_add(names, (void *)readable.name);
    }
    if (names->len < 2)
        return false;
    g_ptr_array_sort(names, compare_names);
    g_ptr_array_add(names, NULL);
    g_autofree char *joined = g_strjoinv(TWIN_SEPARATOR, (char **)names->pdata);
    *function = (struct map_function){.symbol = function->symbol,
                                      .name = g_string_chunk_insert(map->texts, joined),
                                      .flags = MAP_TWINS |
                                               (is_openmp_body_name(joined) ? MAP_OPENMP_BODY : 0),
                                      .identity = identity_with_text(object, joined)};
    return true;
}
