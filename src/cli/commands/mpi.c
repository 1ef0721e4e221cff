#include <math.h>

#include "analysis/hangs/hang_json.h"
#include "analysis/parallel/mpi_json.h"
#include "analysis/parallel/mpi_warnings.h"
#include "analysis/view/quality.h"
#include "cli/mpi/open_calls.h"
#include "cli/mpi/tables.h"
#include "cli/mpi/waits.h"
#include "cli/reading/captions.h"
#include "cli/reading/outside_note.h"
#include "cli/reading/reading.h"
#include "profile/loading/job_summary.h"
#include "profile/loading/load_mpi.h"
#include "support/error.h"

/* In the order of the choices of --by. */
enum listing {
    LISTING_SITE,
    LISTING_CONTEXT,
    LISTING_CAUSE,
    LISTING_OPEN,
    LISTING_RANK,
    LISTING_LINK,
    LISTING_OVERVIEW, /* In text, all but contexts. */
};

enum {
    OVERVIEW_ROWS = 8
};

static const struct mpi_analysis no_calls = {.is_timed = true,
                                             .load_balance = NAN,
                                             .communication_efficiency = NAN,
                                             .parallel_efficiency = NAN,
                                             .serialisation_efficiency = NAN,
                                             .transfer_efficiency = NAN,
                                             .openmp_efficiency = NAN,
                                             .hybrid_efficiency = NAN};

static bool parse_listing(enum listing *listing, const struct arguments *arguments, GError **error)
{
    *listing = LISTING_OVERVIEW;
    if (!argument_choice(arguments, "by", listing, error))
        return false;
    return *listing != LISTING_LINK ||
           refuse_filters(arguments, "focus from to",
                          "Traffic between ranks is kept by phase alone; --by site has each "
                          "call's bytes.",
                          error);
}

static json_t *json_head(const struct reading *reading, const struct mpi_analysis *analysis)
{
    json_t *head = reading_json_head(reading);
    if (analysis->is_timed) {
        json_object_set_new(head, "metric", json_text("wall"));
        json_object_set_new(head, "unit", json_text(UNIT_SECONDS));
        json_object_set_new(head, "total", json_number((double)analysis->time / 1e9));
    }
    mpi_add_to_json(head, analysis);
    OWNED(hang) *hang = reading->output.format == FORMAT_JSON ? hang_create(reading->view) : NULL;
    hang_add_to_json(head, hang);
    g_autoptr(GPtrArray) warnings = mpi_warnings(analysis, reading->profile);
    for (unsigned index = 0; index < warnings->len; index++)
        json_array_append_new(json_object_get(head, "warnings"), json_text(warnings->pdata[index]));
    return head;
}

static void print_factor(const struct terminal *terminal, const char *name, double factor,
                         const char *meaning)
{
    if (isnan(factor))
        return;
    enum style style = factor >= 0.9 ? STYLE_GOOD : factor >= 0.7 ? STYLE_WARM : STYLE_HOT;
    terminal_print(terminal, STYLE_PLAIN, "%-28s", name);
    terminal_print(terminal, style, "%6s", format_share(factor).text);
    terminal_print(terminal, STYLE_FAINT, "  %s\n", meaning);
}

static void print_estimated_factor(const struct terminal *terminal, const char *name, double factor,
                                   double error, const char *meaning)
{
    static const double least_shown = 0.0005;
    g_autofree char *text = factor * error < least_shown
                                ? g_strdup(meaning)
                                : g_strdup_printf("%s (±%.1f)", meaning, 100 * factor * error);
    print_factor(terminal, name, factor, text);
}

static void print_efficiencies(const struct reading *reading, const struct mpi_analysis *analysis)
{
    const struct terminal *terminal = &reading->output.terminal;
    if (analysis->elapsed) {
        terminal_print(terminal, STYLE_PLAIN, "%s %s, on %s\n",
                       format_nanoseconds(analysis->elapsed).text,
                       reading->selection.focus || profile_is_cut(reading->profile)
                           ? "in this part of the run"
                           : "between MPI_Init and MPI_Finalize",
                       analysis->library ? analysis->library : "an unnamed MPI");
    }
    g_autofree char *balance =
        g_strdup_printf("mean over longest computation (rank %u)", analysis->busiest_rank);
    print_factor(terminal, "Parallel efficiency", analysis->parallel_efficiency,
                 "the ranks' time outside MPI");
    print_factor(terminal, analysis->is_timed ? "  Load balance" : "Load balance",
                 analysis->load_balance, balance);
    print_factor(terminal, "  Communication efficiency", analysis->communication_efficiency,
                 "longest computation over elapsed time");
    print_estimated_factor(terminal, "    Serialisation efficiency",
                           analysis->serialisation_efficiency, analysis->factor_error,
                           "low if ranks wait for each other in turn");
    print_estimated_factor(terminal, "    Transfer efficiency", analysis->transfer_efficiency,
                           analysis->factor_error, "low if moving the data takes long");
    print_factor(terminal, "OpenMP efficiency", analysis->openmp_efficiency,
                 "the threads' time at work, outside MPI");
    print_factor(terminal, "Hybrid efficiency", analysis->hybrid_efficiency,
                 "parallel times OpenMP efficiency");
    putchar('\n');
}

static void print_listing(const struct reading *reading, const struct mpi_analysis *analysis,
                          enum listing listing, bool is_overview)
{
    if (listing == LISTING_CAUSE) {
        print_causes(reading, analysis, json_head(reading, analysis), false);
        return;
    }
    if (listing == LISTING_OPEN) {
        OWNED(hang) *hang = hang_create(reading->view);
        print_open_calls(reading, hang, json_head(reading, analysis));
        return;
    }
    uint64_t limit = is_overview && listing != LISTING_SITE ? OVERVIEW_ROWS : reading->output.top;
    OWNED(table) *table = table_create(&reading->output);
    uint32_t world_size = reading->profile->world_size;
    /* A matrix would show the traffic of a rank that is not in view as none. */
    bool is_matrix =
        is_overview && world_size <= MATRIX_RANK_LIMIT && analysis->rank_count == world_size;
    if (listing == LISTING_RANK)
        fill_rank_table(table, reading->view, analysis, limit);
    else if (listing != LISTING_LINK)
        fill_site_table(table, reading->view, analysis);
    else if (is_matrix)
        fill_matrix_table(table, analysis, world_size);
    else
        fill_link_table(table, analysis, limit);
    table_print(table, json_head(reading, analysis));

    if (listing == LISTING_SITE || listing == LISTING_CONTEXT)
        reading_print_rest(reading, analysis->site_count,
                           listing == LISTING_SITE ? "call sites" : "contexts");
    if (listing == LISTING_RANK && analysis->rank_count > limit)
        reading_print_remark(reading, "The busiest and idlest of %s ranks. All: --by rank --top 0",
                             format_count(analysis->rank_count).text);
    if (listing == LISTING_LINK && analysis->link_count > limit && !is_matrix)
        reading_print_remark(reading, "The heaviest of %s links. All: --by link --top 0",
                             format_count(analysis->link_count).text);
}

static void print_overview(const struct reading *reading, const struct mpi_analysis *analysis)
{
    OWNED(hang) *hang = hang_create(reading->view);
    if (hang) {
        print_open_calls(reading, hang, NULL);
        putchar('\n');
    }
    print_efficiencies(reading, analysis);
    print_listing(reading, analysis, LISTING_SITE, true);
    putchar('\n');
    if (print_causes(reading, analysis, NULL, true))
        putchar('\n');
    print_listing(reading, analysis, LISTING_RANK, true);
    putchar('\n');
    if (analysis->link_count > 0) {
        print_listing(reading, analysis, LISTING_LINK, true);
        putchar('\n');
    }
    reading_print_remark(
        reading, "%s",
        !analysis->is_timed ? "Counting knows no times or bytes: record without --exact for those."
        : reading->selection.focus
            ? "Call sites are summed over ranks. In a focus, compute times come from samples, and "
              "the traffic between ranks is not known."
        : selects_pools(reading->profile, reading->view->threads)
            ? "Call sites are summed over ranks. A summary has only the traffic of its kept ranks."
        : profile_has_window(reading->profile)
            ? "Call sites are summed over ranks. The traffic between ranks is not known in a "
              "window."
            : "Call sites are summed over ranks. Traffic between ranks leaves out collectives.");
}

static const char *explain_absence(const struct reading *reading)
{
    if (outside_note(reading->profile))
        return outside_note(reading->profile);
    return profile_mpi(reading->profile)
               ? "No MPI call was made in this part of the run."
               : "No MPI call was recorded. sonde sees those of a dynamically linked Open MPI, "
                 "MPICH, or library with MPICH's ABI.";
}

static int run_mpi(const struct arguments *arguments, GError **error)
{
    enum listing listing;
    if (!parse_listing(&listing, arguments, error))
        return STATUS_USAGE;
    OWNED(reading) *reading = reading_open(arguments, 0, error);
    if (!reading || !check_has_more_than_stacks(reading->profile, "MPI calls", error))
        return STATUS_ERROR;
    const struct mpi_data *data = profile_mpi(reading->profile);
    if (data && data->lacks_contexts &&
        !refuse_filters(arguments, "focus mine mine-is",
                        "An older sonde recorded these calls without their callers.", error))
        return STATUS_USAGE;
    OWNED(mpi_analysis) *analysis =
        (listing == LISTING_CONTEXT ? mpi_analyse_by_context : mpi_analyse)(reading->view);
    if (listing == LISTING_CAUSE && analysis && !analysis->waits) {
        (void)fail(error, "This profile does not say who waited for whom.\n%s",
                   analysis->is_timed ? "An older sonde made it: record again."
                                      : "Counting knows no times: record without --exact.");
        return STATUS_ERROR;
    }
    reading_print_heading(reading);
    if (!reading_is_text(reading))
        print_listing(reading, analysis ? analysis : &no_calls, listing, false);
    else if (!analysis)
        terminal_wrap(&reading->output.terminal, STYLE_PLAIN, 0, explain_absence(reading));
    else if (listing == LISTING_OVERVIEW)
        print_overview(reading, analysis);
    else
        print_listing(reading, analysis, listing, false);
    if (!analysis && outside_note(reading->profile))
        reading_print_remark(reading, "For the time in each MPI call, see: sonde report");
    g_autoptr(GPtrArray) warnings = mpi_warnings(analysis ?: &no_calls, reading->profile);
    g_ptr_array_extend_and_steal(warnings, view_warnings(reading->view));
    print_warnings(&reading->output, warnings);
    return STATUS_SUCCESS;
}

static const struct command_option mpi_options[] = {
    {.name = "by",
     .letter = 'b',
     .value = "site|context|cause|open|rank|link",
     .help = "Show one table: call sites (the default for CSV and JSON), each with its whole "
             "stack, the code that makes others wait, the calls that a killed job left open, "
             "ranks, or the traffic between ranks."},
    {0},
};

static const struct command_example examples[] = {
    {"sonde mpi", "Efficiency, call sites, ranks and traffic of the newest profile here."},
    {"sonde mpi --mine --focus step", "The calls within step, each at your own line."},
    {"sonde mpi --by cause", "Which rank makes the others wait, and in which code."},
    {"sonde mpi --by open", "Where each rank of a hung job stands, and for whom it waits."},
    {"sonde mpi --rank 0", "Where rank 0 waits."},
    {"sonde mpi --by link --format csv", "The rank-to-rank matrix, for plotting."},
    {0},
};

const struct command mpi_command = {
    .name = "mpi",
    .operands = "[PROFILE...]",
    .summary = "Show MPI calls, traffic and load balance",
    .description = "Shows the time, calls and bytes of each MPI call site, each rank's compute and "
                   "MPI time, the traffic between ranks, and how efficient the run was.",
    .options = {mpi_options, selection_options, output_options},
    .examples = examples,
    .reads_waits = true,
    .run = run_mpi,
};
