#include "profile/loading/cut.h"

#include "profile/loading/load_periods.h"
#include "support/error.h"
#include "support/units.h"

static uint64_t nearest_edge(uint64_t time, unsigned shift)
{
    return grid_index(time + grid_time(1, shift) / 2, shift);
}

static void fit_to_slices(struct run_cut *cut, const struct periods *periods, uint32_t rows)
{
    unsigned shift = periods->shift;
    uint64_t last = grid_index(periods->end, shift);
    uint64_t first = MIN(nearest_edge(cut->from, shift), last);
    if (cut->to > 0) {
        uint64_t end = nearest_edge(MIN(cut->to, 2 * periods->end + grid_time(1, shift)), shift);
        if (end <= first) {
            first = MIN(grid_index((cut->from + cut->to) / 2, shift), last);
            end = first + 1;
        }
        last = MIN(last, end - 1);
        cut->to = grid_time(end, shift);
    }
    cut->from = grid_time(first, shift);
    for (cut->shift = shift; last - first >= rows; cut->shift++)
        first /= 2, last /= 2;
}

static bool has_moved(uint64_t wanted, uint64_t given, uint64_t length)
{
    return MAX(wanted, given) - MIN(wanted, given) > length / 20;
}

bool cut_prepare(struct profile *profile, const char *const *paths, uint32_t rows,
                 timed_loader *load, GError **error)
{
    struct run_cut *cut = &profile->cut, wanted = *cut;
    if (cut->from == 0 && cut->to == 0 && !cut->splits_time)
        return true;
    const char *option = cut->from ? "--from" : cut->to ? "--to" : "--by time";
    OWNED(profile) *survey = profile_create();
    survey->cut.reads_only_periods = true;
    for (; *paths; paths++) {
        /* Profiles that are only compared may be of different engines. */
        survey->engine = NULL;
        if (!load(survey, *paths, error))
            return false;
        if (!survey->engine)
            return fail_usage(
                error,
                "%s needs a profile that sonde sampled, or a perf.data file, and %s is not one.\n"
                "Leave it out, or record with: sonde record PROGRAM",
                option, *paths);
        if (profile_is_exact(survey))
            return fail_usage(error,
                              "%s needs a sampled profile, and %s was counted, which distorts "
                              "time.\nRecord it with --phase-at FUNCTION, and use --phase.",
                              option, *paths);
        if (profile_periods(survey)->lacks_slices)
            return fail_usage(error,
                              "%s needs to know when costs arose, and the %s that "
                              "recorded %s did not note it.\nRecord again.",
                              option, profile_is_own_sampling(survey) ? "older sonde" : "perf",
                              *paths);
    }
    const struct periods *periods = profile_periods(survey);
    if (cut->from >= periods->end)
        return fail(error,
                    "--from is past the end of the run, which took %s.\nSee: sonde report "
                    "--by time",
                    format_nanoseconds(periods->end).text);
    fit_to_slices(cut, periods, rows);
    uint64_t wanted_end = MIN(wanted.to ?: UINT64_MAX, periods->end);
    uint64_t end = MIN(cut->to ?: UINT64_MAX, periods->end), length = wanted_end - wanted.from;
    if (has_moved(wanted.from, cut->from, length) || has_moved(wanted_end, end, length))
        profile_add_note(profile, true,
                         "The profile knows time in slices of %s, so this is from %g to %g s.",
                         format_nanoseconds(grid_time(1, periods->shift)).text,
                         (double)cut->from / 1e9, (double)end / 1e9);
    return true;
}

static bool fail_for_phase(const char *path, const GPtrArray *phases, const char *pattern,
                           GError **error)
{
    enum {
        MOST_NAMED = 12
    };
    if (phases->len <= 1)
        return fail(error,
                    "--phase '%s' matches nothing, as %s had no phases.\nRecord it with "
                    "--phase-at FUNCTION, or keep a stretch of time with --from and --to.",
                    pattern, path);
    g_autoptr(GString) list = g_string_new(NULL);
    for (unsigned index = 0; index < MIN(phases->len, MOST_NAMED); index++)
        g_string_append_printf(list, "%s'%s'", index ? ", " : "", (char *)phases->pdata[index]);
    return fail(error, "--phase '%s' matches no phase of %s.\nIt had %s%s.", pattern, path,
                list->str,
                phases->len > MOST_NAMED ? " and more: see sonde report --by phase" : "");
}

bool cut_check(const struct profile *profile, GError **error)
{
    const struct periods *periods = profile_periods(profile);
    for (char **pattern = profile->cut.phases; pattern && *pattern; pattern++) {
        bool is_known = false;
        for (unsigned index = 0; index < periods->phases->len; index++)
            is_known |= g_pattern_match_simple(*pattern, periods->phases->pdata[index]);
        if (!is_known)
            return fail_for_phase(profile->paths[0], periods->phases, *pattern, error);
    }
    if (profile_has_window(profile) && periods->time_count == 0)
        return fail(error,
                    "no process was %s between --from and --to.\nSee: sonde report --by "
                    "time,phase",
                    profile->cut.phases ? "in that phase" : "running");
    return true;
}
