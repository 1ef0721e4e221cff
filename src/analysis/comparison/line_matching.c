#include "analysis/comparison/line_matching.h"

#include <string.h>

#include "profile/naming/source.h"

struct line_matcher {
    const struct profile *before, *after;
    struct id_map pairs; /* Of files. */
    GPtrArray *partners; /* For each pair: by the earlier line's index, the later line or 0. */
};

struct line_matcher *line_matcher_create(const struct profile *before, const struct profile *after)
{
    struct line_matcher *matcher = g_new(struct line_matcher, 1);
    *matcher = (struct line_matcher){before, after, {0}, g_ptr_array_new_with_free_func(g_free)};
    return matcher;
}

void line_matcher_destroy(struct line_matcher *matcher)
{
    id_map_deinit(&matcher->pairs);
    g_ptr_array_unref(matcher->partners);
    g_free(matcher);
}

/* Indentation changes when a loop is put around a line. */
static const char *text_of(const struct source_text *source, uint32_t line)
{
    return source->lines[line - 1] + strspn(source->lines[line - 1], " \t");
}

/* From a text to its line, or to 0 if several have it. */
static GHashTable *index_lines(const struct source_text *source)
{
    GHashTable *lines = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t line = 1; line <= source->line_count; line++) {
        char *text = (char *)text_of(source, line);
        g_hash_table_insert(lines, text,
                            GUINT_TO_POINTER(g_hash_table_contains(lines, text) ? 0 : line));
    }
    return lines;
}

struct alignment {
    const struct source_text *before, *after;
    uint32_t *partners; /* By line; the ends of the files stand as lines too. */
    bool *is_taken;
};

/* Pairs the free lines that follow a pair, in the direction of `step`. */
static void extend_pairs(struct alignment *alignment, int step, bool needs_same_text)
{
    uint32_t count = alignment->before->line_count;
    for (uint32_t line = step > 0 ? 1 : count; line >= 1 && line <= count; line += step) {
        uint32_t neighbour = alignment->partners[line - step], next = neighbour + step;
        if (alignment->partners[line] || (neighbour == 0 && line - step != 0) || next < 1 ||
            next > alignment->after->line_count || alignment->is_taken[next] ||
            (needs_same_text &&
             strcmp(text_of(alignment->before, line), text_of(alignment->after, next)) != 0))
            continue;
        alignment->partners[line] = next;
        alignment->is_taken[next] = true;
    }
}

/* Lines that each file has once come first, then equal ones beside those, and then edited ones. */
static uint32_t *align(const struct source_text *before, const struct source_text *after)
{
    g_autoptr(GHashTable) earlier = index_lines(before);
    g_autoptr(GHashTable) later = index_lines(after);
    g_autofree bool *is_taken = g_new0(bool, after->line_count + 1);
    struct alignment alignment = {before, after, g_new0(uint32_t, before->line_count + 2),
                                  is_taken};
    alignment.partners[before->line_count + 1] = after->line_count + 1;
    for (uint32_t line = 1; line <= before->line_count; line++) {
        if (g_hash_table_lookup(earlier, text_of(before, line)))
            alignment.partners[line] =
                GPOINTER_TO_UINT(g_hash_table_lookup(later, text_of(before, line)));
        is_taken[alignment.partners[line]] = true;
    }
    extend_pairs(&alignment, 1, true);
    extend_pairs(&alignment, -1, true);
    extend_pairs(&alignment, 1, false);
    return alignment.partners;
}

uint32_t match_line(struct line_matcher *matcher, uint32_t file_before, uint32_t file_after,
                    uint32_t line)
{
    const struct source_text *before = profile_source(matcher->before, file_before);
    const struct source_text *after = profile_source(matcher->after, file_after);
    if (before->state >= SOURCE_SUSPECT || after->state >= SOURCE_SUSPECT ||
        line > before->line_count)
        return NO_ID;
    uint32_t pair =
        id_map_intern(&matcher->pairs, id_pair(file_before, file_after), matcher->partners->len);
    if (pair == matcher->partners->len)
        g_ptr_array_add(matcher->partners, align(before, after));
    return ((uint32_t *)matcher->partners->pdata[pair])[line];
}
