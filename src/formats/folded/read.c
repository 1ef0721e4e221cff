#include "formats/folded/read.h"

#include <inttypes.h>
#include <string.h>

#include "formats/folded/frame.h"
#include "formats/folded/line.h"
#include "formats/foreign/foreign.h"
#include "profile/loading/load.h"
#include "support/array.h"
#include "support/error.h"

#define ATTACHMENT "folded stacks"

enum {
    MOST_COLUMNS = 2 /* The files of difffolded.pl have a count before, and one after. */
};

struct folded_row {
    uint32_t node, thread;
    struct folded_count counts[MOST_COLUMNS]; /* The line's last comes first. */
};

struct folded_stacks {
    struct folded_row *rows;
    size_t row_count;
    unsigned columns;
    bool has_fractions;
    GHashTable *locations; /* By a frame's text. */
};

static bool has_only_numbers(struct byte_span text)
{
    for (size_t index = 0; index < text.size; index++) {
        if (!strchr("0123456789.,+-eE \t", text.data[index]))
            return false;
    }
    return true;
}

/* The number of counts in each line, going by the file's start; 0 if it is no such file. */
static unsigned count_columns(struct byte_span head)
{
    size_t lines = 0, named = 0, with_count[MOST_COLUMNS] = {0};
    for (const uint8_t *next = head.data, *end = next + head.size, *stop; next < end;
         next = stop + 1) {
        stop = memchr(next, '\n', (size_t)(end - next)) ?: end - 1;
        struct byte_span line = folded_trim((struct byte_span){next, (size_t)(stop + 1 - next)});
        if (line.size == 0 || (*stop != '\n' && lines > 0))
            continue;
        if (memchr(line.data, '\r', line.size))
            return 0;
        lines++;
        for (unsigned column = 0;
             column < MOST_COLUMNS && folded_take_count(&line, &(struct folded_count){0}); column++)
            with_count[column]++;
        named += !has_only_numbers(line);
    }
    if (memchr(head.data, '\0', head.size) || named == 0 || with_count[0] <= lines / 2)
        return 0;
    return with_count[1] == lines ? 2 : 1;
}

bool folded_recognises(struct byte_span head)
{
    return count_columns(head) > 0;
}

static void destroy_stacks(void *data)
{
    struct folded_stacks *stacks = data;
    g_free(stacks->rows);
    g_hash_table_destroy(stacks->locations);
    g_free(stacks);
}

static struct folded_stacks *stacks_of(struct profile *profile, unsigned columns)
{
    if (!profile_attachment(profile, ATTACHMENT)) {
        struct folded_stacks *fresh = g_new0(struct folded_stacks, 1);
        fresh->columns = columns;
        fresh->locations = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        profile_attach(profile, ATTACHMENT, fresh, destroy_stacks);
    }
    return profile_attachment(profile, ATTACHMENT);
}

static uint32_t read_stack(struct profile *profile, struct folded_stacks *stacks, char *text)
{
    uint32_t node = NO_ID;
    for (char *frame; (frame = strsep(&text, ";"));) {
        /* Some tools end each frame with a semicolon, the last one too. */
        if (!*g_strstrip(frame) && (text || node != NO_ID))
            continue;
        void *location;
        if (!g_hash_table_lookup_extended(stacks->locations, frame, NULL, &location)) {
            location = GUINT_TO_POINTER(folded_frame_read(profile, frame));
            g_hash_table_insert(stacks->locations, g_strdup(frame), location);
        }
        node = profile_intern_node(profile, node, GPOINTER_TO_UINT(location));
    }
    return node;
}

static bool read_line(struct profile *profile, struct folded_stacks *stacks, uint32_t thread,
                      struct text_line text)
{
    struct byte_span line = folded_trim((struct byte_span){(const uint8_t *)text.text, text.size});
    struct folded_row row = {.thread = thread};
    if (line.size == 0)
        return true;
    for (unsigned column = 0; column < stacks->columns; column++) {
        if (!folded_take_count(&line, &row.counts[column]))
            return false;
        stacks->has_fractions |= row.counts[column].millionths > 0;
    }
    char *frames = (char *)line.data;
    frames[line.size] = '\0';
    row.node = read_stack(profile, stacks, frames);
    array_append(stacks->rows, stacks->row_count, row);
    return true;
}

bool folded_load(struct profile *profile, const char *path, struct stream *stream, GError **error)
{
    unsigned columns = count_columns(stream_head(stream));
    if (!profile_add_origin(profile, path, ENGINE_FOLDED, error))
        return false;
    struct folded_stacks *stacks = stacks_of(profile, columns);
    if (stacks->columns != columns)
        return fail(error, "%s and %s differ in their counts per line.\nRead them one at a time.",
                    profile->paths[0], path);
    uint32_t thread = foreign_add_thread(profile, (struct process){.rank = NO_ID}, 0, 0);
    bool is_cut = false;
    uint64_t number = 1;
    for (struct text_line line; stream_read_line(stream, &line); number++) {
        /* The cut may have been inside the count. */
        is_cut = (!line.is_terminated && stream_state(stream) == STREAM_CUT_SHORT) ||
                 !read_line(profile, stacks, thread, line);
        if (is_cut && line.is_terminated)
            return fail(error,
                        "line %" PRIu64 " of %s does not end with %s.\nMend or remove it. A line "
                        "of folded stacks reads: main;solve;dot 42",
                        number, path, columns == 1 ? "a count" : "two counts, as the others do");
    }
    if (stream_state(stream) == STREAM_LINE_TOO_LONG)
        return fail(error, "line %" PRIu64 " of %s is beyond the limit of %d MB.\nRemove it.",
                    number, path, STREAM_LINE_LIMIT >> 20);
    if (stream_state(stream) == STREAM_FAILED)
        return fail(error, "%s cannot be read: %s.\nCopy it again.", path, stream_failure(stream));
    if (is_cut || stream_state(stream) == STREAM_CUT_SHORT)
        profile_add_note(
            profile, true,
            "%s is cut short; only the stacks before the cut are shown. Copy it again.", path);
    return true;
}

bool folded_finish(struct profile *profile, GError **error)
{
    static const char *const names[][MOST_COLUMNS][MOST_COLUMNS] = {
        {{"count"}, {"after", "before"}},
        {{"millionths"}, {"millionths_after", "millionths_before"}}};
    const struct folded_stacks *stacks = profile_attachment(profile, ATTACHMENT);
    if (!stacks)
        return true;
    uint64_t scale = stacks->has_fractions ? PARTS_OF_A_COUNT : 1;
    for (unsigned column = 0; column < stacks->columns; column++) {
        profile_intern_metric(profile, names[stacks->has_fractions][stacks->columns - 1][column],
                              "unknown");
        profile->metrics[column].kind = METRIC_COUNTED;
    }
    for (const struct folded_row *row = stacks->rows; row < stacks->rows + stacks->row_count;
         row++) {
        size_t index = costs_add_row(&profile->stack_costs, row->node, row->thread, 0);
        for (unsigned column = 0; column < stacks->columns; column++) {
            struct folded_count count = row->counts[column];
            if (count.whole >= INT64_MAX / scale)
                return fail(error,
                            "a count in %s is beyond the limit of %" PRIu64 ".\nDivide the counts.",
                            profile->paths[0], INT64_MAX / scale);
            costs_add(&profile->stack_costs, index, column, count.whole * scale + count.millionths);
        }
    }
    return true;
}

static void write_stack(const struct profile *profile, uint32_t node, GString *out)
{
    g_autoptr(GArray) locations = g_array_new(false, false, sizeof(uint32_t));
    for (; node != NO_ID; node = profile->nodes[node].parent)
        g_array_append_val(locations, profile->nodes[node].location);
    for (guint left = locations->len; left > 0; left--) {
        folded_frame_write(profile, g_array_index(locations, uint32_t, left - 1), out);
        g_string_append(out, left > 1 ? ";" : "");
    }
}

void folded_write(const struct profile *profile, FILE *stream)
{
    const struct folded_stacks *stacks = profile_attachment(profile, ATTACHMENT);
    const struct costs *costs = &profile->stack_costs;
    g_autofree uint64_t(*sums)[MOST_COLUMNS] = g_malloc0_n(profile->node_count + 1, sizeof *sums);
    for (size_t row = 0; row < costs->count; row++) {
        for (unsigned column = 0; column < stacks->columns; column++)
            sums[costs->items[row]][column] += costs_value(costs, row, column);
    }
    uint64_t scale = stacks->has_fractions ? PARTS_OF_A_COUNT : 1;
    for (uint32_t node = 0; node < profile->node_count; node++) {
        if (sums[node][0] == 0 && sums[node][1] == 0)
            continue;
        g_autoptr(GString) line = g_string_new(NULL);
        write_stack(profile, node, line);
        for (unsigned column = stacks->columns; column-- > 0;) {
            g_string_append_printf(line, " %" PRIu64, sums[node][column] / scale);
            if (stacks->has_fractions)
                g_string_append_printf(line, ".%06" PRIu64, sums[node][column] % scale);
        }
        fprintf(stream, "%s\n", line->str);
    }
}
