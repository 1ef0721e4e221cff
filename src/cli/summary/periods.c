#include <math.h>

#include "analysis/periods/start_up.h"
#include "base/clock.h"
#include "cli/output/cost_cells.h"
#include "cli/summary/parts.h"
#include "support/array.h"
#include "support/shell.h"

enum {
    PHASES_NAMED = 6,
    PHASES_TO_TYPE = 3,
};

static int compare_times(const void *left, const void *right)
{
    const struct phase_time *first = left, *second = right;
    return compare_values(second->elapsed, first->elapsed);
}

bool print_marked_phases(const struct summary *summary)
{
    g_autoptr(GArray) phases = list_phases(summary->view->profile);
    if (phases->len < 2)
        return false;
    if (phases->len > PHASES_NAMED)
        g_array_sort(phases, compare_times);
    g_autoptr(GString) text = g_string_new(NULL);
    for (unsigned index = 0; index < MIN(phases->len, PHASES_NAMED); index++) {
        const struct phase_time *phase = &g_array_index(phases, struct phase_time, index);
        g_string_append_printf(text, "%s%s", index ? ", " : "", phase->name);
        if (summary->view->measure.is_sampled)
            g_string_append_printf(text, " (%s)", format_nanoseconds(phase->elapsed).text);
    }
    if (phases->len > PHASES_NAMED)
        g_string_append_printf(text, " and %u more", phases->len - PHASES_NAMED);
    g_string_append(text, "; see report --by phase");
    print_summary_line(summary, "Phases:", text->str);
    return true;
}

/* The options that keep all of the run but its start-up. */
static void append_filter(GString *text, const struct profile *profile,
                          const struct start_up *start_up)
{
    g_autoptr(GArray) phases = list_phases(profile);
    if (start_up->phase_count == 0 || phases->len - start_up->phase_count > PHASES_TO_TYPE) {
        double seconds = (double)start_up->end / 1e9, step = pow(10, floor(log10(seconds)) - 1);
        g_string_append_printf(text, " --from %g", ceil(seconds / step) * step);
        return;
    }
    for (unsigned index = start_up->phase_count; index < phases->len; index++) {
        g_autofree char *name = shell_word(g_array_index(phases, struct phase_time, index).name);
        g_string_append_printf(text, " --phase %s", name);
    }
}

void print_start_up(const struct summary *summary)
{
    const double least_share = 0.2;
    const struct profile *profile = summary->view->profile;
    struct start_up start_up = find_start_up(profile);
    if (start_up.share <= least_share || start_up.elapsed < 50 * MILLISECOND)
        return;
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "start-up took %s, %.0f%% of the run",
                    format_nanoseconds(start_up.elapsed).text, 100 * start_up.share);
    if (start_up.phase_count == 0) {
        const struct location *place =
            start_up.location == NO_ID ? NULL : &profile->locations[start_up.location];
        g_autofree char *line = place ? describe_source(profile, place->file, place->line) : NULL;
        g_string_append_printf(text, ", in code that never ran again%s%s%s",
                               line ? " (most at " : "", line ?: "", line ? ")" : "");
    }
    g_string_append(text, ". Leave it out of any report with");
    append_filter(text, profile, &start_up);
    print_summary_line(summary, "Start:", text->str);
}
