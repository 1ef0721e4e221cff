/* The call graph for Graphviz, pruned to what fits a page. */
#include <math.h>
#include <stdlib.h>

#include "analysis/calls/call_graph.h"
#include "analysis/measure/burst_error.h"
#include "formats/export/export.h"
#include "support/array.h"
#include "support/plain_text.h"
#include "support/short_names.h"
#include "support/units.h"

enum {
    NODE_LIMIT = 80,
    NAME_LIMIT = 60,
};

static const double least_node_share = 0.005;
static const double least_arrow_share = 0.001;

struct drawing {
    FILE *stream;
    const struct view *view;
    const struct call_graph *graph;
    uint32_t *functions; /* Those drawn, the costliest first. */
    uint32_t count;
    uint32_t left_out;
};

/* All calls from one drawn function to another. */
struct arrow {
    struct cost cost;
    uint64_t calls;
    bool is_real; /* Not all of them were inlined. */
    bool is_bound;
};

/* Inside double quotes, where Graphviz also expands backslashes and HTML entities. */
static void print_text(FILE *stream, const char *text)
{
    g_autofree char *valid = plain_text(text);
    const char *end = g_utf8_offset_to_pointer(valid, MIN(g_utf8_strlen(valid, -1), NAME_LIMIT));
    for (const char *next = valid; next < end; next++) {
        if (*next == '"' || *next == '\\')
            fputc('\\', stream);
        if (*next == '&')
            fputs("&amp;", stream);
        else
            fputc(*next, stream);
    }
    fputs(*end ? "…" : "", stream);
}

static struct cost weight_of(const struct drawing *drawing, uint32_t function)
{
    const struct graph_function *costs = &drawing->graph->functions[function];
    return drawing->view->knows_inclusive ? costs->inclusive : costs->self;
}

static int compare_weights(const void *left_id, const void *right_id, void *drawing)
{
    uint32_t left = *(const uint32_t *)left_id, right = *(const uint32_t *)right_id;
    int order = compare_values(weight_of(drawing, right).amount, weight_of(drawing, left).amount);
    return order ? order : compare_values(left, right);
}

static void choose_functions(struct drawing *drawing)
{
    uint32_t present = 0;
    for (uint32_t id = 0; id < drawing->view->profile->function_count; id++) {
        present += drawing->graph->functions[id].is_present;
        if (cost_share(weight_of(drawing, id), drawing->view->total) >= least_node_share)
            array_append(drawing->functions, drawing->count, id);
    }
    if (drawing->functions)
        qsort_r(drawing->functions, drawing->count, sizeof(uint32_t), compare_weights, drawing);
    drawing->count = MIN(drawing->count, NODE_LIMIT);
    drawing->left_out = present - drawing->count;
}

static void draw_function(const struct drawing *drawing, uint32_t id)
{
    FILE *stream = drawing->stream;
    const struct view *view = drawing->view;
    const struct graph_function *costs = &drawing->graph->functions[id];
    double self_share = cost_share(costs->self, view->total);
    g_autofree char *name = bare_function_name(view->profile->functions[id].name);
    fprintf(stream, "    f%u [label=\"", id);
    print_text(stream, name);
    if (view->knows_inclusive) {
        fprintf(stream, "\\n%s%s", costs->inclusive_is_bound ? "≤" : "",
                format_share(cost_share(costs->inclusive, view->total)).text);
    }
    fprintf(stream, "%sself %s", view->knows_inclusive ? ", " : "\\n",
            format_share(self_share).text);
    if (costs->was_called)
        fprintf(stream, "\\n%s call%s", format_count(costs->calls).text, plural(costs->calls));
    /* White to orange, by self cost. */
    int paleness = (int)(255 * (1 - sqrt(self_share)));
    fprintf(stream, "\" fillcolor=\"#ff%02x%02x\"];\n", 128 + paleness / 2, paleness);
}

static void draw_cycles(const struct drawing *drawing)
{
    const struct graph_function *costs = drawing->graph->functions;
    g_autofree bool *is_drawn = g_new0(bool, drawing->graph->cycle_count + 1);
    for (uint32_t first = 0; first < drawing->count; first++) {
        uint32_t cycle = costs[drawing->functions[first]].cycle;
        if (cycle == 0 || is_drawn[cycle])
            continue;
        is_drawn[cycle] = true;
        fprintf(drawing->stream, "    subgraph cluster_%u { label=\"cycle %u\"; style=dashed;",
                cycle, cycle);
        for (uint32_t index = first; index < drawing->count; index++) {
            if (costs[drawing->functions[index]].cycle == cycle)
                fprintf(drawing->stream, " f%u;", drawing->functions[index]);
        }
        fputs(" }\n", drawing->stream);
    }
}

static struct arrow arrow_between(const struct drawing *drawing, uint32_t caller, uint32_t callee)
{
    struct arrow arrow = {0};
    for_each_member (id, drawing->graph->sites_by_caller, caller) {
        const struct call_site *site = &drawing->graph->sites[*id];
        if (site->callee != callee)
            continue;
        cost_add(&arrow.cost, site->inclusive);
        arrow.calls += site->calls;
        arrow.is_real |= !site->is_inlined;
        arrow.is_bound |= site->inclusive_is_bound;
    }
    /* In a recursion, the calls from one line hold those from another. */
    struct cost most = cost_least(weight_of(drawing, caller), weight_of(drawing, callee));
    arrow.is_bound |= arrow.cost.amount > most.amount;
    arrow.cost = cost_least(arrow.cost, most);
    return arrow;
}

static void draw_arrow(const struct drawing *drawing, uint32_t caller, uint32_t callee)
{
    struct arrow arrow = arrow_between(drawing, caller, callee);
    double share = cost_share(arrow.cost, drawing->view->total);
    if (share < least_arrow_share)
        return;
    fprintf(drawing->stream, "    f%u -> f%u [label=\" %s%s", caller, callee,
            arrow.is_bound ? "≤" : "", format_share(share).text);
    if (arrow.calls > 0)
        fprintf(drawing->stream, "\\n %s×", format_count(arrow.calls).text);
    fprintf(drawing->stream, "%s\" penwidth=%d%s];\n", arrow.is_real ? "" : "\\n inlined",
            1 + (int)(5 * share), arrow.is_real ? "" : " style=dashed");
}

bool export_dot(const struct view *view, FILE *stream, GError **error)
{
    if (view->measure.is_rate)
        return fail_as_rate(view, error);
    OWNED(call_graph) *graph = call_graph_create(view);
    struct drawing drawing = {.stream = stream, .view = view, .graph = graph};
    choose_functions(&drawing);

    fputs("digraph calls {\n    graph [fontname=Helvetica labelloc=t label=\"", stream);
    print_text(stream, view->profile->command ? view->profile->command : view->profile->paths[0]);
    fprintf(stream, "\\n%s%s ", format_cost(&view->measure, view->total).text,
            format_burst_error(&view->measure, view->total).text);
    print_text(stream, view->measure.name);
    if (view->measure.variance.count > 0)
        fputs(", estimated from bursts", stream);
    if (drawing.left_out > 0) {
        fprintf(stream, "; %s cheaper function%s left out", format_count(drawing.left_out).text,
                plural(drawing.left_out));
    }
    fputs("\"];\n    node [fontname=Helvetica shape=box style=\"filled,rounded\"];\n"
          "    edge [fontname=Helvetica fontsize=11 color=\"#555555\"];\n",
          stream);
    for (uint32_t index = 0; index < drawing.count; index++)
        draw_function(&drawing, drawing.functions[index]);
    draw_cycles(&drawing);
    for (uint32_t caller = 0; caller < drawing.count && view->knows_inclusive; caller++) {
        for (uint32_t callee = 0; callee < drawing.count; callee++)
            draw_arrow(&drawing, drawing.functions[caller], drawing.functions[callee]);
    }
    fputs("}\n", stream);
    g_free(drawing.functions);
    return true;
}
