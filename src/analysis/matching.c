#include "analysis/matching.h"

#include <stdlib.h>
#include <string.h>

#include "support/array.h"
#include "symbols/names.h"

enum likeness {
    SAME_MODULE = 1 << 0,
    SAME_FILE = 1 << 1,
    SAME_PATH = 1 << 2,
    /* An OpenMP body is named after its line, which an edit above it moves. */
    ANY_BODY_LINE = 1 << 3,
};

/* From the strictest to the loosest. Each round pairs what the earlier ones left. */
static const enum likeness rounds[] = {
    SAME_MODULE | SAME_FILE | ANY_BODY_LINE,
    SAME_MODULE | SAME_PATH,
    SAME_MODULE | SAME_FILE,
    SAME_MODULE,
    SAME_FILE,
    0,
    ANY_BODY_LINE,
};

struct side {
    const struct profile *profile;
    bool *is_open;
};

struct candidate {
    const char *key;
    const char *name;
    uint32_t function;
    bool is_right;
};

/* "libblas" for libblas.so.3.11 and libblas-3.9.so; the program's own name may change freely. */
static void append_module(GString *key, const struct module *module)
{
    if (module->kind == MODULE_PROGRAM || !module->name)
        return;
    g_string_append_len(key, module->name, (gssize)strcspn(module->name, ".-"));
}

static const char *key_of(GStringChunk *keys, const struct profile *profile, uint32_t id,
                          enum likeness likeness)
{
    const struct function *function = &profile->functions[id];
    size_t length =
        likeness & ANY_BODY_LINE ? openmp_parent_length(function->name) : strlen(function->name);
    g_autoptr(GString) key = g_string_new_len(function->name, (gssize)length);
    g_string_append(key, function->name[length] ? "\n\n" : "\n");
    if (likeness & SAME_MODULE)
        append_module(key, &profile->modules[function->module]);
    const char *path = profile_file_path(profile, function->file);
    if (path && likeness & (SAME_FILE | SAME_PATH))
        g_string_append_printf(key, "\n%s", likeness & SAME_PATH ? path : basename(path));
    return g_string_chunk_insert_const(keys, key->str);
}

static int compare_candidates(const void *left_pointer, const void *right_pointer)
{
    const struct candidate *left = left_pointer, *right = right_pointer;
    if (left->key != right->key)
        return compare_values((uintptr_t)left->key, (uintptr_t)right->key);
    if (left->is_right != right->is_right)
        return compare_values(left->is_right, right->is_right);
    return strverscmp(left->name, right->name);
}

/* Namesakes cannot be told apart, but the bodies of one function can, by their order. */
static bool can_be_paired(const struct candidate *group, uint32_t lefts, uint32_t rights)
{
    for (uint32_t index = 1; index < lefts + rights; index++) {
        if (index != lefts && group[index].name == group[index - 1].name)
            return false;
    }
    return lefts == rights;
}

static void match_round(struct side sides[2], enum likeness likeness, uint32_t *partners)
{
    GStringChunk *keys = g_string_chunk_new(64 << 10);
    g_autofree struct candidate *candidates = NULL;
    uint32_t count = 0;
    for (int side = 0; side < 2; side++) {
        const struct profile *profile = sides[side].profile;
        for (uint32_t id = 0; id < profile->function_count; id++) {
            if (sides[side].is_open[id]) {
                array_append(candidates, count,
                             (struct candidate){key_of(keys, profile, id, likeness),
                                                profile->functions[id].name, id, side});
            }
        }
    }
    if (candidates)
        qsort(candidates, count, sizeof *candidates, compare_candidates);

    for (uint32_t start = 0, end = 0; start < count; start = end) {
        const struct candidate *group = &candidates[start];
        uint32_t lefts = 0;
        for (; end < count && candidates[end].key == group->key; end++)
            lefts += !candidates[end].is_right;
        if (!can_be_paired(group, lefts, end - start - lefts))
            continue;
        for (uint32_t index = 0; index < lefts; index++) {
            uint32_t left = group[index].function, right = group[lefts + index].function;
            partners[left] = right;
            sides[0].is_open[left] = sides[1].is_open[right] = false;
        }
    }
    g_string_chunk_free(keys);
}

static struct side side_of(const struct profile *profile, const bool *wanted)
{
    struct side side = {profile, g_new(bool, profile->function_count + 1)};
    memcpy(side.is_open, wanted, profile->function_count);
    return side;
}

uint32_t *match_functions(const struct profile *left, const bool *left_wanted,
                          const struct profile *right, const bool *right_wanted)
{
    uint32_t *partners = id_array_create(left->function_count);
    struct side sides[] = {side_of(left, left_wanted), side_of(right, right_wanted)};
    for (size_t round = 0; round < G_N_ELEMENTS(rounds); round++)
        match_round(sides, rounds[round], partners);
    g_free(sides[0].is_open);
    g_free(sides[1].is_open);
    return partners;
}
