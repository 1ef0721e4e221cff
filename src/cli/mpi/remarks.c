#include "cli/mpi/remarks.h"

#include <math.h>
#include <string.h>

#include "analysis/parallel/mpi.h"
#include "analysis/parallel/runtimes.h"
#include "cli/output/cost_cells.h"
#include "support/short_names.h"

static char *describe_site(const struct profile *profile, const struct mpi_site *site)
{
    const struct location *location = &profile->locations[mpi_site_own_location(profile, site)];
    g_autofree char *place = location->line
                                 ? describe_source(profile, location->file, location->line)
                                 : bare_function_name(profile->functions[location->function].name);
    return g_strdup_printf("%s %s %s", site->call, location->line ? "at" : "in", place);
}

static void print_mpi_summary(const struct terminal *terminal, const struct view *view,
                              const struct mpi_analysis *analysis)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text,
                    "parallel efficiency %s: load balance %s (rank %u computes longest), "
                    "communication efficiency %s",
                    format_share(analysis->parallel_efficiency).text,
                    format_share(analysis->load_balance).text, analysis->busiest_rank,
                    format_share(analysis->communication_efficiency).text);
    if (!isnan(analysis->transfer_efficiency)) {
        g_string_append_printf(text, " (serialisation %s, transfer %s)",
                               format_share(analysis->serialisation_efficiency).text,
                               format_share(analysis->transfer_efficiency).text);
    }
    g_string_append_c(text, '.');
    const struct mpi_site *site = analysis->sites, *end = site + analysis->site_count;
    while (site < end && site->kind == MPI_KIND_SETUP)
        site++;
    if (site < end) {
        g_autofree char *where = describe_site(view->profile, site);
        g_string_append_printf(text, " The costliest call is %s, with %s per rank.", where,
                               format_nanoseconds(site->time / analysis->rank_count).text);
    }
    terminal_wrap_labelled(terminal, SUMMARY_LABEL_WIDTH, "MPI:", text->str);
}

static void append_part(GString *text, const struct view *view, uint64_t amount, const char *where)
{
    struct cost cost = {.amount = amount};
    if (amount > 0) {
        g_string_append_printf(text, "%s%s (%s) %s", text->len ? ", " : "",
                               format_cost(&view->measure, cost).text,
                               format_share(cost_share(cost, view->total)).text, where);
    }
}

char *describe_runtime_cost(const struct view *view)
{
    struct runtime_cost runtime = runtime_cost_total(view);
    uint64_t apart = MIN(runtime.mpi + runtime.openmp, view->total.amount);
    if (apart <= view->total.amount / 1000)
        return NULL;
    GString *text = g_string_new(NULL);
    append_part(text, view, view->total.amount - apart, "in the program itself");
    append_part(text, view, runtime.mpi, "inside MPI calls");
    append_part(text, view, runtime.openmp, "in the OpenMP runtime");
    g_string_append_printf(text, ". %s by spinning, so that part differs from run to run.",
                           runtime.mpi && runtime.openmp ? "Those two wait" : "The latter waits");
    return g_string_free(text, FALSE);
}

bool print_parallel_summary(const struct terminal *terminal, const struct view *view)
{
    g_autofree char *runtimes = describe_runtime_cost(view);
    if (runtimes) {
        fputc('\n', terminal->stream);
        terminal_wrap(terminal, STYLE_PLAIN, 0, runtimes);
    }
    OWNED(mpi_analysis) *analysis = mpi_analyse(view);
    if (!analysis || analysis->rank_count < 2)
        return false;
    if (!isnan(analysis->parallel_efficiency))
        print_mpi_summary(terminal, view, analysis);
    return true;
}
