#include "cli/advice/findings.h"

#include <string.h>

#include "cli/output/cost_cells.h"
#include "cli/output/table_text.h"
#include "profile/naming/source.h"
#include "support/short_names.h"

enum {
    READABLE_WIDTH = 100,
    INDENT = 4,
    TOP_FINDINGS = 3,
    SUMMARY_INDENT = 9,
};

static const double least_top_share = 0.05;

static void print_title(const struct terminal *terminal, const struct view *view,
                        const struct finding *finding, unsigned number)
{
    g_autofree char *cost =
        g_strdup_printf("%s %6s", format_cost(&view->measure, finding->cost).text,
                        format_share(finding->share).text);
    unsigned room = terminal->width - MIN(terminal->width, INDENT + text_width(cost) + 2);
    g_autofree char *title = text_cut(finding->title, room, CUT_END);
    terminal_print(terminal, STYLE_BOLD, "%2u. %s", number, title);
    fprintf(terminal->stream, "%*s", (int)(room - text_width(title)) + 2, "");
    terminal_print(terminal, heat_style(finding->share), "%s\n", cost);
}

static void print_place(const struct terminal *terminal, const struct profile *profile,
                        const struct finding *finding)
{
    if (finding->function == NO_ID)
        return;
    const struct function *function = &profile->functions[finding->function];
    g_autofree char *source = describe_source(profile, finding->file, finding->line);
    const char *module = profile_module_name(profile, function->module);
    g_autofree char *short_place = text_cut(source   ? source
                                            : module ? module
                                                     : "?",
                                            terminal->width / 2, CUT_START);
    g_autofree char *short_name = fit_function_name(
        function->name, terminal->width - INDENT - text_width(short_place) - strlen(", in "));
    terminal_print(terminal, STYLE_PLAIN, "%*s%s, in %s\n", INDENT, "", short_place, short_name);

    const struct source_text *text = profile_source(profile, finding->file);
    if (finding->line == 0 || finding->line > text->line_count || text->state == SOURCE_SUSPECT)
        return;
    g_autofree char *line = g_strdup(text->lines[finding->line - 1]);
    g_autofree char *fitted =
        text_cut(g_strstrip(g_strdelimit(line, "\t", ' ')), terminal->width - INDENT - 2, CUT_END);
    terminal_print(terminal, STYLE_FAINT, "%*s│ %s\n", INDENT, "", fitted);
}

void print_finding(const struct terminal *terminal, const struct view *view,
                   const struct finding *finding, unsigned number)
{
    struct terminal page = *terminal;
    page.width = MIN(page.width, READABLE_WIDTH);
    print_title(&page, view, finding, number);
    print_place(terminal, view->profile, finding);
    fprintf(page.stream, "%*s", INDENT, "");
    terminal_wrap(&page, STYLE_PLAIN, INDENT, finding->evidence);
    terminal_print(&page, STYLE_GOOD, "%*s→ ", INDENT - 2, "");
    terminal_wrap(&page, STYLE_GOOD, INDENT, finding->remedy);
}

static void print_briefly(const struct terminal *terminal, const struct profile *profile,
                          const struct finding *finding, const char *label)
{
    g_autofree char *place = NULL;
    if (finding->line)
        place = describe_source(profile, finding->file, finding->line);
    else if (finding->function != NO_ID)
        place = bare_function_name(profile->functions[finding->function].name);
    g_autofree char *text =
        g_strdup_printf("%s (%s at stake%s%s)", finding->title, format_share(finding->share).text,
                        place ? ", " : "", place ? place : "");
    terminal_print(terminal, STYLE_BOLD, "%-*s", SUMMARY_INDENT, label);
    terminal_wrap(terminal, STYLE_PLAIN, SUMMARY_INDENT, text);
}

unsigned print_top_findings(const struct terminal *terminal, const struct view *view,
                            const struct advice *advice)
{
    unsigned count = 0;
    for (uint32_t index = 0; index < advice->finding_count && count < TOP_FINDINGS; index++) {
        if (advice->findings[index].share >= least_top_share)
            print_briefly(terminal, view->profile, &advice->findings[index],
                          count++ ? "" : "Advice:");
    }
    return count;
}
