#include <string.h>

#include "analysis/breakdown/reentry.h"
#include "analysis/calls/call_graph.h"
#include "formats/html/sections.h"
#include "support/array.h"
#include "support/short_names.h"

static const struct function PRUNED_FRAMES = {
    .name = "[pruned frames]", .module = MARKER_MODULE, .file = NO_ID};

static const struct function *function_at(const struct profile *profile, size_t id)
{
    return id < profile->function_count ? &profile->functions[id] : &PRUNED_FRAMES;
}

/* Nobody types a mangled C++ name, and they would be a third of the page. */
static const char *searchable_symbol(const struct function *function)
{
    const char *symbol = function->symbol;
    return symbol && symbol != function->name && !g_str_has_prefix(symbol, "_Z") ? symbol : NULL;
}

/* With these the page can bound inclusive costs as a breakdown does, under any metric or filter. */
static void pack_bounds(struct page *page, const struct view *view, json_t *table)
{
    uint32_t count = view->has_stacks ? 0 : view->profile->function_count;
    g_autofree struct reentry *reentries = NULL;
    if (!view->has_stacks) {
        g_autofree uint32_t *functions = id_array_create(view->frame_count);
        g_autofree uint32_t *callees = id_array_create(view->call_count);
        for (uint32_t id = 0; id < view->frame_count; id++)
            functions[id] = view->frames[id].function;
        for (uint32_t id = 0; id < view->call_count; id++)
            callees[id] = view->calls[id].callee;
        reentries = find_reentries(view, functions, count, callees);
    }
    set_column(page, table, "component", count, view->function_components[row]);
    set_column(page, table, "isBound", count, reentries[row].is_possible);
    set_column(page, table, "ceiling", count, page_id(reentries[row].component));
}

json_t *pack_functions(struct page *page, const struct outline *outline)
{
    const struct profile *profile = outline->view->profile;
    uint32_t count = profile->function_count + outline->is_pruned;
    json_t *table = json_object();
    json_t *names = add_member(table, "name", json_array());
    json_t *short_names = add_member(table, "shortName", json_array());
    json_t *symbols = add_member(table, "symbol", json_array());
    json_t *scopes = add_member(table, "scope", json_array());
    for (uint32_t id = 0; id < count; id++) {
        const struct function *function = function_at(profile, id);
        json_array_append_new(names, json_text(function->name));
        bool may_be_cpp = strpbrk(function->name, ":(") != NULL;
        g_autofree char *short_name = may_be_cpp ? bare_function_name(function->name) : NULL;
        json_array_append_new(short_names, json_text(short_name ?: function->name));
        json_array_append_new(symbols, json_text(searchable_symbol(function)));
        json_array_append_new(scopes, json_text(function->scope));
    }
    set_column(page, table, "module", count, page_id(function_at(profile, row)->module));
    set_column(page, table, "file", count, page_id(function_at(profile, row)->file));
    set_column(page, table, "line", count, function_at(profile, row)->line);

    OWNED(call_graph) *graph = call_graph_create(outline->view);
    set_column(page, table, "cycle", count,
               row < profile->function_count ? graph->functions[row].cycle : 0);
    pack_bounds(page, outline->view, table);
    return table;
}
