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
};

static const double least_top_share = 0.05;

static void print_title(const struct terminal *terminal, const struct finding *finding,
                        struct range range, unsigned number)
{
    g_autofree char *gain =
        range.most > 0 ? g_strconcat("gains ", format_gain(range).text, NULL) : g_strdup("");
    unsigned room = terminal->width - MIN(terminal->width, INDENT + text_width(gain) + 2);
    g_autofree char *title = text_cut(finding->title, room, CUT_END);
    terminal_print(terminal, STYLE_BOLD, "%2u. %s", number, title);
    if (*gain)
        fprintf(terminal->stream, "%*s", (int)(room - text_width(title)) + 2, "");
    terminal_print(terminal, heat_style(range.most), "%s\n", gain);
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

void print_finding_group(const struct terminal *terminal, const struct view *view,
                         const struct advice *advice, uint32_t index, uint64_t most_places)
{
    const struct finding_group *group = &advice->groups[index];
    const struct finding *findings = &advice->findings[group->first];
    uint32_t count = group->end - group->first;
    struct terminal page = *terminal;
    page.width = MIN(page.width, READABLE_WIDTH);
    print_title(&page, findings, group->gain, index + 1);
    for (uint32_t place = 0; place < MIN(count, most_places); place++) {
        print_place(terminal, view->profile, &findings[place]);
        fprintf(page.stream, "%*s", INDENT, "");
        terminal_wrap(&page, STYLE_PLAIN, INDENT, findings[place].evidence);
    }
    if (count > most_places)
        terminal_print(&page, STYLE_FAINT, "%*s%s more; --top 0 shows all.\n", INDENT, "",
                       format_count(count - most_places).text);
    terminal_print(&page, STYLE_GOOD, "%*s→ ", INDENT - 2, "");
    terminal_wrap(&page, STYLE_GOOD, INDENT, findings->remedy);
}

static void print_briefly(const struct terminal *terminal, const struct profile *profile,
                          const struct finding *finding, const struct finding_group *group,
                          const char *label)
{
    g_autofree char *place = NULL;
    if (finding->line)
        place = describe_source(profile, finding->file, finding->line);
    else if (finding->function != NO_ID)
        place = bare_function_name(profile->functions[finding->function].name);
    g_autoptr(GString) text = g_string_new(finding->title);
    if (place)
        g_string_append_printf(text, ", at %s", place);
    if (group->end - group->first > 1)
        g_string_append_printf(text, " and %u more", group->end - group->first - 1);
    if (group->gain.most > 0)
        g_string_append_printf(text, " (gains %s)", format_gain(group->gain).text);
    terminal_wrap_labelled(terminal, SUMMARY_LABEL_WIDTH, label, text->str);
}

unsigned print_top_findings(const struct terminal *terminal, const struct view *view,
                            const struct advice *advice)
{
    unsigned count = 0;
    for (uint32_t index = 0; index < advice->group_count && count < TOP_FINDINGS; index++) {
        const struct finding_group *group = &advice->groups[index];
        const struct finding *first = &advice->findings[group->first];
        if (group->share >= least_top_share || first->cost.amount == 0 || first->is_urgent)
            print_briefly(terminal, view->profile, first, group, count++ ? "" : "Advice:");
    }
    return count;
}
