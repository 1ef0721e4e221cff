#include "cli/diff/heading.h"

#include <math.h>

#include "analysis/parallel/mpi.h"
#include "analysis/parallel/openmp.h"
#include "analysis/view/quality.h"
#include "cli/diff/diff_table.h"
#include "cli/reading/captions.h"

enum {
    LABEL_WIDTH = 8
};

static void print_label(const struct terminal *terminal, const char *label)
{
    terminal_print(terminal, STYLE_BOLD, "%-*s", LABEL_WIDTH, label);
}

static void print_line(const struct terminal *terminal, const char *label, char *owned_text)
{
    g_autofree char *text = owned_text;
    print_label(terminal, label);
    terminal_wrap(terminal, STYLE_PLAIN, LABEL_WIDTH, text);
}

static void print_side(const struct reading *reading, const char *label)
{
    const struct terminal *terminal = &reading->output.terminal;
    g_autofree char *path = printable(reading->profile->paths[0]);
    g_autofree char *short_path = text_cut(path, terminal->width / 3, CUT_START);
    g_autofree char *total = describe_total(reading->view);
    print_label(terminal, label);
    terminal_print(terminal, STYLE_PLAIN, "%s", total);
    terminal_print(terminal, STYLE_FAINT, "  %s\n", short_path);
}

static void print_change(const struct terminal *terminal, const struct diff *diff)
{
    g_autofree char *change =
        describe_change(&diff->after->measure, diff->before->total, diff->after->total);
    print_label(terminal, "Change");
    terminal_print(terminal,
                   change_style(diff->total_verdict, diff->before->total, diff->after->total), "%s",
                   change ? change : "none");
    if (change && diff->total_verdict == VERDICT_SAME)
        terminal_print(terminal, STYLE_FAINT, ", within the noise");
    fputc('\n', terminal->stream);
}

uint64_t comparable_elapsed(const struct view *view)
{
    return view->measure.is_sampled ? gather_run_facts(view->profile).elapsed : 0;
}

/* More threads or ranks cost more processor time, even as the run gets shorter. */
static void print_elapsed(const struct terminal *terminal, const struct diff *diff)
{
    uint64_t before = comparable_elapsed(diff->before), after = comparable_elapsed(diff->after);
    if (before > 0 && after > 0)
        print_line(terminal, "Elapsed",
                   g_strdup_printf("%s → %s (%+.1f%%)", format_nanoseconds(before).text,
                                   format_nanoseconds(after).text,
                                   100 * ((double)after / (double)before - 1)));
}

static void print_mpi(const struct terminal *terminal, const struct diff *diff)
{
    OWNED(mpi_analysis) *before = mpi_analyse_without_waits(diff->before, false);
    OWNED(mpi_analysis) *after = before ? mpi_analyse_without_waits(diff->after, false) : NULL;
    if (after && !isnan(before->parallel_efficiency) && !isnan(after->parallel_efficiency))
        print_line(terminal, "MPI",
                   g_strdup_printf("parallel efficiency %s → %s, load balance %s → %s",
                                   format_share(before->parallel_efficiency).text,
                                   format_share(after->parallel_efficiency).text,
                                   format_share(before->load_balance).text,
                                   format_share(after->load_balance).text));
}

static void print_openmp(const struct terminal *terminal, const struct diff *diff)
{
    OWNED(openmp_analysis) *before = openmp_analyse(diff->before);
    OWNED(openmp_analysis) *after = before ? openmp_analyse(diff->after) : NULL;
    if (after && MAX(before->threads, after->threads) > 1)
        print_line(terminal, "OpenMP",
                   g_strdup_printf("threads %u → %u, at work %s → %s, serial time %s → %s",
                                   before->threads, after->threads,
                                   format_share(before->efficiency).text,
                                   format_share(after->efficiency).text,
                                   format_nanoseconds(before->serial).text,
                                   format_nanoseconds(after->serial).text));
}

void print_diff_heading(const struct reading *before, const struct reading *after,
                        const struct diff *diff)
{
    const struct terminal *terminal = &after->output.terminal;
    print_side(before, "Before");
    print_side(after, "After");
    char *kept = describe_kept_part(after->profile);
    if (kept)
        print_line(terminal, "", kept);
    if (before->omitted_helpers + after->omitted_helpers > 0)
        print_line(terminal, "", g_strdup(WITHOUT_HELPERS));
    print_change(terminal, diff);
    if (diff->before->measure.is_sampled && diff->after->measure.is_sampled) {
        print_elapsed(terminal, diff);
        print_mpi(terminal, diff);
        print_openmp(terminal, diff);
    }
    fputc('\n', terminal->stream);
}
