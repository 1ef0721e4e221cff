#include "analysis/parallel/mpi_warnings.h"

#include "analysis/waits/causes.h"
#include "base/text.h"
#include "profile/naming/tail_calls.h"
#include "profile/notes.h"
#include "support/prefixes.h"
#include "support/units.h"

/* Of the time in calls that can wait. */
static const double notable_share = 0.05;

static bool is_poll(const char *call)
{
    static const char *const polls[] = {"MPI_Test", "MPI_Iprobe", "MPI_Improbe", "MPI_Parrived",
                                        NULL};
    return has_any_prefix(call, polls);
}

/* Whatever is not waiting lowers the transfer efficiency, which readers take for the network's. */
static void add_undivided_warnings(GPtrArray *warnings, const struct mpi_analysis *analysis)
{
    double in_files = 0, one_sided = 0, polling = 0,
           all = (double)analysis->elapsed * analysis->rank_count;
    for (uint32_t index = 0; index < analysis->site_count; index++) {
        const struct mpi_site *site = &analysis->sites[index];
        if (site->kind == MPI_KIND_FILE)
            in_files += (double)site->time - site->wait.waiting.amount;
        else if (site->kind == MPI_KIND_ONE_SIDED && !site->wait.is_known)
            one_sided += (double)site->time;
        else if (is_poll(site->call))
            polling += mpi_transfer(&site->wait);
    }
    if (in_files > notable_share * all) {
        g_ptr_array_add(warnings, g_strdup_printf("File calls take %s of the run. They lower the "
                                                  "transfer efficiency, however fast the network.",
                                                  format_share(in_files / all).text));
    }
    if (one_sided > notable_share * all) {
        g_ptr_array_add(
            warnings, g_strdup_printf("One-sided calls take %s of the run. They lower the transfer "
                                      "efficiency, even where they wait for a busy partner.",
                                      format_share(one_sided / all).text));
    }
    if (polling > notable_share * all) {
        g_ptr_array_add(
            warnings,
            g_strdup_printf("Tests and probes that waited for no known partner take %s of "
                            "the run. They count as transfer, even where no data moved.",
                            format_share(polling / all).text));
    }
}

static void add_pointer_warnings(GPtrArray *warnings, const struct mpi_analysis *analysis,
                                 const struct profile *profile)
{
    enum {
        MOST_NAMED = 3
    };
    g_autoptr(GString) list = g_string_new(NULL);
    uint32_t count = 0;
    for (uint32_t id = 0; id < analysis->site_count; id++) {
        const struct mpi_site *site = &analysis->sites[id];
        if (!is_mpi_site_through_pointer(profile, site->location, site->call))
            continue;
        const struct location *place = &profile->locations[site->location];
        if (place->file != NO_ID && count++ < MOST_NAMED)
            g_string_append_printf(list, "%s%s at %s:%u", list->len ? ", " : "", site->call,
                                   text_file_name(profile->files[place->file].path), place->line);
    }
    if (count > 0)
        g_ptr_array_add(
            warnings, g_strdup_printf(
                          "These lines call through a pointer: %s%s. The MPI call may be the last "
                          "of a function that they call. To see its own line, build with "
                          "-fno-optimize-sibling-calls.",
                          list->str, count > MOST_NAMED ? " and more" : ""));
}

GPtrArray *mpi_warnings(const struct mpi_analysis *analysis, const struct profile *profile)
{
    GPtrArray *warnings = g_ptr_array_new_with_free_func(g_free);
    add_pointer_warnings(warnings, analysis, profile);
    const struct waits *waits = analysis->waits;
    if (!waits || analysis->wait.divided == 0)
        return warnings;
    double unmatched = 0, mismatched = 0, unsure = 0, divided = (double)analysis->wait.divided;
    for (uint32_t id = 0; id < waits->division.site_count; id++) {
        unmatched += analysis->is_cost_in_view[id] ? waits->division.sites[id].unmatched : 0;
        mismatched += analysis->is_cost_in_view[id] ? waits->division.sites[id].mismatched : 0;
    }
    const char *overtaken = profile_note_with(profile, OVERTAKEN_WILDCARD);
    if (mismatched > notable_share * divided) {
        g_ptr_array_add(warnings,
                        g_strdup_printf("Some receives, such as those with a wildcard, were paired "
                                        "with the wrong send. Up to %s of transfer may be waiting.",
                                        format_seconds(mismatched / 1e9).text));
    } else if (overtaken) {
        g_ptr_array_add(warnings, g_strdup(overtaken));
    }
    add_undivided_warnings(warnings, analysis);
    if (unmatched > notable_share * divided) {
        g_ptr_array_add(
            warnings, g_strdup_printf("For %s of the time in MPI, a partner's record is missing, "
                                      "so waits may be too low. A rank was not recorded, or takes "
                                      "messages with thousands of tags out of order.",
                                      format_share(unmatched / divided).text));
    }
    for (uint32_t index = 0; index < waits->division.delay_count; index++) {
        const struct delay *delay = &waits->division.delays[index];
        if (analysis->is_cost_in_view[delay->event->operation->site] &&
            delay->event->host != delay->match->late->host)
            unsure += delay->amount * MIN(1, waits->clock_error / delay->match->wait);
    }
    if (waits->has_lone_host) {
        g_ptr_array_add(warnings,
                        g_strdup("No message or synchronising collective ties some hosts' "
                                 "clocks to the others, so their waits are only as good "
                                 "as the system clocks."));
    } else if (unsure > notable_share * divided) {
        g_ptr_array_add(
            warnings, g_strdup_printf("The hosts' clocks could be aligned only to about %s, which "
                                      "blurs short waits and transfers.",
                                      format_seconds(waits->clock_error / 1e9).text));
    }
    return warnings;
}
