#include <stdlib.h>

#include "cli/output/cost_cells.h"
#include "cli/summary/parts.h"
#include "profile/python_frames.h"
#include "support/array.h"
#include "support/short_names.h"
#include "support/units.h"

enum {
    LABEL_WIDTH = 9,
    MOST_ITEMS = 4,
    LONGEST_DESCENT = 64
};

static const double LEAST_SHARE = 0.03;
/* A callee with this much of its caller's cost is no part of it, but the same thing. */
static const double DOMINANT_SHARE = 0.9;

struct item {
    uint64_t amount;
    uint32_t id;
};

static int compare_items(const void *left, const void *right)
{
    return compare_values(((const struct item *)right)->amount,
                          ((const struct item *)left)->amount);
}

static double share_of(const struct summary *summary, const struct item *item)
{
    return cost_share((struct cost){.amount = item->amount}, summary->view->total);
}

/* A library's entry point may jump on to code without a name. The line that calls it says more. */
static char *name_call(const struct summary *summary, uint32_t id)
{
    const struct profile *profile = summary->view->profile;
    const struct function *function = &profile->functions[id];
    for_each_member (site, summary->graph->sites_by_callee, id) {
        const struct location *call = &profile->locations[summary->graph->sites[*site].location];
        if (function->flags & FUNCTION_NAMELESS && function->module != NO_ID && call->line) {
            g_autofree char *place = describe_source(profile, call->file, call->line);
            return g_strdup_printf("%s at %s", profile->modules[function->module].name, place);
        }
    }
    return bare_function_name(function->name);
}

static char *name_module(const struct summary *summary, uint32_t id)
{
    return g_strdup(summary->view->profile->modules[id].name);
}

static char *name_line(const struct summary *summary, uint32_t id)
{
    const struct profile *profile = summary->view->profile;
    return describe_source(profile, profile->locations[id].file, profile->locations[id].line);
}

/* Lists the largest items, if there are enough, without breaking one across lines. */
static void print_items(const struct summary *summary, const char *label, const struct item *items,
                        uint32_t count, uint32_t least_count,
                        char *(*name_of)(const struct summary *, uint32_t))
{
    const struct terminal *terminal = &summary->output.terminal;
    if (count < least_count || share_of(summary, &items[least_count - 1]) < LEAST_SHARE)
        return;
    terminal_print(terminal, STYLE_BOLD, "%-*s", LABEL_WIDTH, label);
    unsigned column = LABEL_WIDTH;
    for (uint32_t index = 0;
         index < MIN(count, MOST_ITEMS) && share_of(summary, &items[index]) >= LEAST_SHARE;
         index++) {
        g_autofree char *bare = name_of(summary, items[index].id);
        g_autofree char *name = printable(bare);
        g_autofree char *fitted = text_cut(name, terminal->width - LABEL_WIDTH - 7, CUT_START);
        g_autofree char *text =
            g_strdup_printf("%s %.0f%%", fitted, 100 * share_of(summary, &items[index]));
        bool fits = column + 3 + text_width(text) <= terminal->width;
        if (index > 0)
            fprintf(terminal->stream, fits ? ",%*s" : ",\n%*s", fits ? 1 : LABEL_WIDTH, "");
        column = (index > 0 && fits ? column + 2 : LABEL_WIDTH) + text_width(text);
        fputs(text, terminal->stream);
    }
    fputc('\n', terminal->stream);
}

/* Returns the number of callees, which it puts in `items`, the costliest first. */
static uint32_t list_callees(const struct call_graph *graph, uint32_t function, struct item *items)
{
    struct id_map places = {0};
    for_each_member (id, graph->sites_by_caller, function) {
        const struct call_site *site = &graph->sites[*id];
        if (site->callee == function)
            continue;
        uint32_t count = places.count, place = id_map_intern(&places, site->callee, count);
        uint64_t amount = (place < count ? items[place].amount : 0) + site->inclusive.amount;
        items[place] = (struct item){MIN(amount, graph->functions[site->callee].inclusive.amount),
                                     site->callee};
    }
    uint32_t count = places.count;
    id_map_deinit(&places);
    qsort(items, count, sizeof *items, compare_items);
    return count;
}

void print_main_calls(const struct summary *summary)
{
    const struct call_graph *graph = summary->graph;
    const struct profile *profile = summary->view->profile;
    uint32_t function = 0;
    for (uint32_t id = 0; id < profile->function_count; id++) {
        if (graph->functions[id].as_root.amount > graph->functions[function].as_root.amount)
            function = id;
    }
    g_autofree struct item *items = g_new(struct item, profile->function_count + 1);
    for (int step = 0; profile->function_count > 0 && step < LONGEST_DESCENT; step++) {
        uint32_t count = list_callees(graph, function, items);
        if (count == 0)
            return;
        bool is_dominated = (double)items[0].amount >=
                            DOMINANT_SHARE * (double)graph->functions[function].inclusive.amount;
        if (!is_dominated && count > 1 && share_of(summary, &items[1]) >= LEAST_SHARE) {
            if (!(profile->functions[items[0].id].flags & FUNCTION_NAMELESS))
                print_items(summary, "Calls:", items, count, 2, name_call);
            return;
        }
        function = items[0].id;
    }
}

void print_functions(const struct summary *summary)
{
    const struct profile *profile = summary->view->profile;
    g_autofree struct item *items = g_new(struct item, profile->function_count + 1);
    uint32_t count = 0;
    for (uint32_t id = 0; id < profile->function_count; id++) {
        uint64_t amount = summary->graph->functions[id].self.amount;
        if (amount > 0 && !(profile->functions[id].flags & FUNCTION_MARKER))
            items[count++] = (struct item){amount, id};
    }
    qsort(items, count, sizeof *items, compare_items);
    print_items(summary, "Hottest:", items, MIN(count, MOST_ITEMS - 1), 1, name_call);
}

void print_python_callers(const struct summary *summary)
{
    const struct view *view = summary->lines->view;
    const struct profile *profile = view->profile;
    if (!has_python_frames(profile))
        return;
    g_autofree struct item *items = g_new0(struct item, profile->location_count + 1);
    g_autofree uint32_t *lines = id_array_create(view->frame_count);
    for (uint32_t id = 0; id < view->frame_count; id++) {
        const struct frame *frame = &view->frames[id];
        const struct function *function = &profile->functions[frame->function];
        if (is_python_module(profile, function->module)) {
            lines[id] = frame->location;
        } else if (frame->parent != NO_ID) {
            uint32_t line = lines[id] = lines[frame->parent];
            if (line != NO_ID && !(function->flags & FUNCTION_MARKER))
                items[line] = (struct item){items[line].amount + frame->self.amount, line};
        }
    }
    qsort(items, profile->location_count, sizeof *items, compare_items);
    print_items(summary, "Python:", items, profile->location_count, 1, name_line);
}

void print_libraries(const struct summary *summary)
{
    const struct profile *profile = summary->view->profile;
    g_autofree struct item *items = g_new0(struct item, profile->module_count);
    for (uint32_t id = 0; id < summary->view->frame_count; id++) {
        const struct frame *frame = &summary->view->frames[id];
        uint32_t module = frame->self.amount ? profile->functions[frame->function].module : NO_ID;
        if (module != NO_ID && module != MARKER_MODULE)
            items[module] = (struct item){items[module].amount + frame->self.amount, module};
    }
    qsort(items, profile->module_count, sizeof *items, compare_items);
    print_items(summary, "Modules:", items, profile->module_count, 2, name_module);
}
