#include <string.h>

#include "analysis/measure/burst_error.h"
#include "cli/summary/parts.h"
#include "profile/caches.h"
#include "profile/owner_misses.h"
#include "support/units.h"

/* NULL if the profile lacks the rate. */
static char *total_rate(const struct view *view, const char *name)
{
    struct measure measure;
    if (!measure_find(&measure, view->profile, name, NULL))
        return NULL;
    struct cost total = view_measure_total(view, &measure);
    return total.basis > 0 ? g_strconcat(format_cost(&measure, total).text,
                                         format_burst_error(&measure, total).text, NULL)
                           : NULL;
}

void print_simulation(const struct summary *summary)
{
    const struct profile *profile = summary->view->profile;
    g_autofree char *first = total_rate(summary->view, "D1rate");
    g_autofree char *last = total_rate(summary->view, "DLrate");
    g_autofree char *branches = total_rate(summary->view, "Brate");
    if (first && last) {
        g_autoptr(GString) text = g_string_new(NULL);
        g_string_printf(text, "%s of data accesses miss D1, and %s miss LL. See --metric D1rate%s.",
                        first, last,
                        profile_owner_misses(profile)->is_recorded ? " and --by variable" : "");
        for (uint32_t id = 0; id < profile->note_count; id++) {
            if (note_caches(&profile->notes[id]))
                g_string_append_printf(text, "\n%s", profile->notes[id].text);
        }
        print_summary_line(summary, "Cache:", text->str);
    }
    if (branches) {
        g_autofree char *text =
            g_strdup_printf("%s of branches are mispredicted. See --metric Brate.", branches);
        print_summary_line(summary, "Branch:", text);
    }
}
