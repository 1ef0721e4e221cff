#include "analysis/view/lookup.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "profile/namesakes.h"
#include "support/error.h"
#include "support/name_syntax.h"
#include "support/short_names.h"
#include "support/spelling.h"

enum {
    CANDIDATES_SHOWN = 12
};

/* The first kind that any function matches decides. */
enum match {
    MATCH_NAME,
    MATCH_SYMBOL,
    MATCH_BARE_NAME,
    MATCH_LAST_PART,
    MATCH_NAME_IN_ANY_CASE,
    MATCH_LAST_PART_IN_ANY_CASE,
    MATCH_PIECE,
    MATCH_PIECE_IN_ANY_CASE,
    MATCH_NONE,
};

static enum match match_name(const char *name, const char *text)
{
    if (strcmp(name, text) == 0)
        return MATCH_NAME;
    if (!strcasestr(name, text) && !strpbrk(name, "<{"))
        return MATCH_NONE;
    g_autofree char *bare = bare_function_name(name);
    size_t spare = strlen(bare) - MIN(strlen(bare), strlen(text));
    bool is_last_part = spare >= 2 && bare[spare - 1] == ':';
    if (strcmp(bare, text) == 0)
        return MATCH_BARE_NAME;
    if (is_last_part && strcmp(bare + spare, text) == 0)
        return MATCH_LAST_PART;
    if (g_ascii_strcasecmp(bare, text) == 0 || g_ascii_strcasecmp(name, text) == 0)
        return MATCH_NAME_IN_ANY_CASE;
    if (is_last_part && g_ascii_strcasecmp(bare + spare, text) == 0)
        return MATCH_LAST_PART_IN_ANY_CASE;
    if (strstr(name, text))
        return MATCH_PIECE;
    return strcasestr(name, text) ? MATCH_PIECE_IN_ANY_CASE : MATCH_NONE;
}

static enum match match_function(const struct function *function, const char *text)
{
    enum match best = match_name(function->name, text);
    if (function->symbol && strcmp(function->symbol, text) == 0)
        best = MIN(best, MATCH_SYMBOL);
    for (const char *rest = function->name; rest && (function->flags & FUNCTION_TWINS);) {
        g_autofree char *twin = g_strndup(rest, first_twin_length(rest));
        best = MIN(best, match_name(twin, text));
        rest = text_after(rest + strlen(twin), TWIN_SEPARATOR);
    }
    return best;
}

static bool is_from(const struct profile *profile, const struct function *function,
                    const char *place)
{
    const char *module = profile_module_name(profile, function->module);
    const char *file = profile_file_path(profile, function->file);
    return !place || (module && g_str_has_prefix(module, place)) ||
           (file && g_str_has_suffix(file, place));
}

/* Returns NULL if nothing matches. */
static bool *best_matches(const struct profile *profile, const char *text, const char *place)
{
    g_autofree enum match *matches = g_new(enum match, profile->function_count + 1);
    enum match best = MATCH_NONE;
    for (uint32_t id = 0; id < profile->function_count; id++) {
        const struct function *function = &profile->functions[id];
        matches[id] =
            is_from(profile, function, place) ? match_function(function, text) : MATCH_NONE;
        best = MIN(best, matches[id]);
    }
    if (best == MATCH_NONE)
        return NULL;
    bool *chosen = g_new(bool, profile->function_count + 1);
    for (uint32_t id = 0; id < profile->function_count; id++)
        chosen[id] = matches[id] == best;
    return chosen;
}

static bool fail_as_unknown(const struct profile *profile, const char *text, GError **error)
{
    struct spelling spelling = {.typed = text};
    for (uint32_t id = 0; id < profile->function_count; id++) {
        const char *name = profile->functions[id].name;
        const char *last_part = strrchr(name, ':');
        spelling_consider(&spelling, last_part ? last_part + 1 : name);
    }
    if (spelling.nearest)
        return fail(error, "no function in the profile matches '%s'.\nDid you mean '%s'?", text,
                    spelling.nearest);
    return fail(
        error,
        "no function in the profile matches '%s'.\n%s, so see what is there with: sonde report",
        text,
        profile_is_sampled(profile) ? "Only functions that a sample met are in it"
                                    : "Only functions that ran are in it");
}

static bool check_one_name(const struct profile *profile, const bool *chosen, const char *text,
                           uint32_t *first, GError **error)
{
    g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL);
    g_autoptr(GString) list = g_string_new(NULL);
    for (uint32_t id = 0; id < profile->function_count; id++) {
        const char *name = profile->functions[id].name;
        if (!chosen[id] || !g_hash_table_add(names, (void *)name))
            continue;
        if (g_hash_table_size(names) == 1)
            *first = id;
        if (g_hash_table_size(names) <= CANDIDATES_SHOWN)
            g_string_append_printf(list, "\n  %s", name);
    }
    unsigned count = g_hash_table_size(names);
    if (count > CANDIDATES_SHOWN)
        g_string_append_printf(list, "\n  and %u more", count - CANDIDATES_SHOWN);
    return count == 1 || fail(error, "'%s' matches %u functions. Give more of the name of one:%s",
                              text, count, list->str);
}

/* "kernel #2" is the one namesake that has this number. */
static bool *numbered_namesake(const struct profile *profile, const char *text)
{
    const char *mark = g_strrstr(text, NAMESAKE_MARK);
    g_autofree char *name = mark ? g_strndup(text, (size_t)(mark - text)) : NULL;
    g_autofree bool *chosen = name ? best_matches(profile, name, NULL) : NULL;
    g_autofree const char **names = chosen ? distinct_names(profile) : NULL;
    bool is_found = false;
    for (uint32_t id = 0; chosen && id < profile->function_count; id++)
        is_found |= (chosen[id] &= g_str_has_suffix(names[id], mark) != 0);
    return is_found ? g_steal_pointer(&chosen) : NULL;
}

bool *lookup_function(const struct profile *profile, const char *text, uint32_t *first,
                      GError **error)
{
    g_autofree bool *chosen = numbered_namesake(profile, text) ?: best_matches(profile, text, NULL);
    const char *at = strrchr(text, '@');
    if (!chosen && at) {
        g_autofree char *name = g_strndup(text, (size_t)(at - text));
        chosen = best_matches(profile, name, at + 1);
    }
    bool is_found = chosen ? check_one_name(profile, chosen, text, first, error)
                           : fail_as_unknown(profile, text, error);
    return is_found ? g_steal_pointer(&chosen) : NULL;
}

static bool matches_pattern(const char *pattern, const char *name)
{
    g_autofree char *lower = g_ascii_strdown(name, -1);
    g_autofree char *bare = bare_function_name(lower);
    const char *last_part = strrchr(bare, ':');
    return g_pattern_match_simple(pattern, lower) || g_pattern_match_simple(pattern, bare) ||
           (last_part && g_pattern_match_simple(pattern, last_part + 1));
}

bool *lookup_wildcard(const struct profile *profile, const char *text)
{
    /* The star may be part of a name, as in operator*. */
    bool is_pattern = strpbrk(text, "*?") != NULL;
    for (uint32_t id = 0; is_pattern && id < profile->function_count; id++)
        is_pattern = match_function(&profile->functions[id], text) >= MATCH_PIECE;
    if (!is_pattern)
        return NULL;
    g_autofree char *pattern = g_ascii_strdown(text, -1);
    g_autofree bool *chosen = g_new(bool, profile->function_count + 1);
    bool is_found = false;
    for (uint32_t id = 0; id < profile->function_count; id++)
        is_found |= chosen[id] = matches_pattern(pattern, profile->functions[id].name);
    return is_found ? g_steal_pointer(&chosen) : NULL;
}

static bool path_ends_with(const char *path, const char *tail)
{
    return g_str_has_suffix(path, tail) &&
           (strlen(path) == strlen(tail) || path[strlen(path) - strlen(tail) - 1] == '/');
}

bool lookup_file(const struct profile *profile, const char *text, uint32_t *file, GError **error)
{
    g_autofree char *absolute = g_canonicalize_filename(text, NULL);
    g_autofree char *real = realpath(text, NULL);
    g_autoptr(GString) candidates = g_string_new(NULL);
    unsigned count = 0;
    for (uint32_t id = 0; id < profile->file_count; id++) {
        const char *path = profile->files[id].path;
        if (strcmp(path, absolute) == 0 || g_strcmp0(path, real) == 0) {
            *file = id;
            return true;
        }
        if (*text && path_ends_with(path, g_str_has_prefix(text, "./") ? text + 2 : text)) {
            *file = id;
            count++;
            g_string_append_printf(candidates, "\n  %s", path);
        }
    }
    return count <= 1 || fail(error, "'%s' matches %u files. Give more of the path of one:%s", text,
                              count, candidates->str);
}

static bool narrow(bool *chosen, const uint32_t *values, uint32_t count, const char *what,
                   const char *list, GError **error)
{
    if (!list)
        return true;
    g_autofree bool *listed = g_new0(bool, count + 1);
    g_auto(GStrv) ranges = g_strsplit(*list ? list : " ", ",", -1);
    for (char **range = ranges; *range; range++) {
        g_auto(GStrv) ends = g_strsplit(**range ? *range : " ", "-", 2);
        guint64 low, high;
        if (!g_ascii_string_to_unsigned(g_strstrip(ends[0]), 10, 0, NO_ID - 1, &low, NULL) ||
            !g_ascii_string_to_unsigned(g_strstrip(ends[ends[1] != NULL]), 10, low, NO_ID - 1,
                                        &high, NULL))
            return fail_usage(error, "--%s takes a list such as 0,4-7, not '%s'.", what, list);
        for (uint32_t id = 0; id < count; id++)
            listed[id] |= values[id] >= low && values[id] <= high;
    }
    bool any = false;
    for (uint32_t id = 0; id < count; id++)
        any |= (chosen[id] &= listed[id]);
    if (!any && strcmp(what, "job") == 0)
        return fail(error, "the profile has no job %s.\nSee what it has with: sonde info", list);
    return any ||
           fail(error, "the profile has no %s %s.\nSee what it has with: sonde report --by %s",
                what, list, what);
}

bool *lookup_threads(const struct profile *profile, const char *ranks, const char *threads,
                     const char *parts, GError **error)
{
    uint32_t count = profile->thread_count;
    g_autofree bool *chosen = g_new(bool, count + 1);
    g_autofree uint32_t *rank_values = g_new(uint32_t, count + 1);
    g_autofree uint32_t *thread_values = g_new(uint32_t, count + 1);
    g_autofree uint32_t *part_values = g_new(uint32_t, count + 1);
    g_autofree uint32_t *job_values = g_new(uint32_t, count + 1);
    g_autofree char *job = profile->wanted_job ? g_strdup_printf("%u", profile->wanted_job) : NULL;
    for (uint32_t id = 0; id < count; id++) {
        chosen[id] = true;
        job_values[id] = profile->processes[profile->threads[id].process].job ?: NO_ID;
        rank_values[id] = profile_thread_rank(profile, id);
        thread_values[id] = profile->threads[id].number;
        part_values[id] = profile->threads[id].part;
    }
    bool is_valid = narrow(chosen, job_values, count, "job", job, error) &&
                    narrow(chosen, rank_values, count, "rank", ranks, error) &&
                    narrow(chosen, thread_values, count, "thread", threads, error) &&
                    narrow(chosen, part_values, count, "part", parts, error);
    return is_valid ? g_steal_pointer(&chosen) : NULL;
}
