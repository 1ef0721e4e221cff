#include <string.h>

#include "analysis/breakdown/reentry.h"
#include "analysis/calls/call_graph.h"
#include "analysis/view/callees.h"
#include "analysis/view/own_code.h"
#include "formats/html/sections.h"
#include "formats/html/text_column.h"
#include "support/array.h"
#include "support/parallel.h"
#include "support/short_names.h"

static const struct function PRUNED_FRAMES = {
    .name = "[pruned frames]", .module = MARKER_MODULE, .file = NO_ID};

struct function_survey {
    const struct outline *outline;
    uint32_t count;
    struct parallel_work *work;
    struct text_column *names, *short_names, *symbols, *scopes, *callee_names;
    struct call_graph *graph;
    struct reentry *reentries; /* Of a flat view. */
};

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

static void gather_names(struct function_survey *survey)
{
    for (uint32_t id = 0; id < survey->count; id++) {
        const struct function *function = function_at(survey->outline->view->profile, id);
        bool may_be_cpp = strpbrk(function->name, ":(") != NULL;
        g_autofree char *short_name = may_be_cpp ? bare_function_name(function->name) : NULL;
        text_column_append(survey->names, function->name);
        text_column_append(survey->short_names, short_name ?: function->name);
        text_column_append(survey->symbols, searchable_symbol(function));
        text_column_append(survey->scopes, function->scope);
        g_autofree char *callee_name =
            plainer_callee_name(survey->outline->view->profile, function);
        text_column_append(survey->callee_names, callee_name);
    }
}

/* With these the page can bound inclusive costs as a breakdown does, under any metric or filter. */
static struct reentry *function_reentries(const struct view *view)
{
    g_autofree uint32_t *functions = id_array_create(view->frame_count);
    g_autofree uint32_t *callees = id_array_create(view->call_count);
    for (uint32_t id = 0; id < view->frame_count; id++)
        functions[id] = view->frames[id].function;
    for (uint32_t id = 0; id < view->call_count; id++)
        callees[id] = view->calls[id].callee;
    return find_reentries(view, functions, view->profile->function_count, callees);
}

static void survey_functions(void *item, void *view_pointer)
{
    struct function_survey *survey = item;
    const struct view *view = view_pointer;
    gather_names(survey);
    survey->graph = call_graph_create(view);
    survey->reentries =
        view_as_recorded(view)->calls ? function_reentries(view_as_recorded(view)) : NULL;
}

struct function_survey *function_survey_start(const struct outline *outline)
{
    struct function_survey *survey = g_new(struct function_survey, 1);
    *survey = (struct function_survey){
        .outline = outline,
        .count = outline->view->profile->function_count + outline->is_pruned,
        .names = text_column_create(),
        .short_names = text_column_create(),
        .symbols = text_column_create(),
        .scopes = text_column_create(),
        .callee_names = text_column_create(),
    };
    survey->work = parallel_start_one(survey, survey_functions, (void *)outline->view);
    return survey;
}

json_t *pack_functions(struct page *page, struct function_survey *survey)
{
    parallel_finish(survey->work);
    const struct view *view = view_as_recorded(survey->outline->view);
    const struct profile *profile = view->profile;
    uint32_t count = survey->count, counted = view->calls ? profile->function_count : 0;
    json_t *table = json_object();
    json_object_set_new(table, "name", text_column_finish(survey->names, page));
    json_object_set_new(table, "shortName", text_column_finish(survey->short_names, page));
    json_object_set_new(table, "symbol", text_column_finish(survey->symbols, page));
    json_object_set_new(table, "scope", text_column_finish(survey->scopes, page));
    set_column(page, table, "module", count, page_id(function_at(profile, row)->module));
    set_column(page, table, "file", count, page_id(function_at(profile, row)->file));
    set_column(page, table, "line", count, function_at(profile, row)->line);
    const bool *own = own_functions(profile);
    set_column(page, table, "isOwn", count, row < profile->function_count && own[row]);
    json_object_set_new(table, "calleeName", text_column_finish(survey->callee_names, page));
    set_column(page, table, "detail", count, detail_of(profile, function_at(profile, row)));
    set_column(page, table, "cycle", count,
               row < profile->function_count ? survey->graph->functions[row].cycle : 0);
    set_column(page, table, "component", counted, view->function_components[row]);
    set_column(page, table, "isBound", counted, survey->reentries[row].is_possible);
    set_column(page, table, "ceiling", counted, page_id(survey->reentries[row].component));
    call_graph_destroy(survey->graph);
    g_free(survey->reentries);
    g_free(survey);
    return table;
}
