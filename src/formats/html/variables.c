#include "analysis/breakdown/breakdown.h"
#include "analysis/comparison/matching.h"
#include "analysis/variables/variable_view.h"
#include "formats/html/sections.h"

enum {
    VARIABLE_LIMIT = 200,
    LINE_LIMIT = 20,
};

static json_t *pack_variable(const struct view *view, const struct breakdown_row *row)
{
    const struct variable *variable = frame_variable(view, row->frame);
    g_autofree char *name = describe_variable(variable);
    return json_pack("{so so so so so so s[]}", "name", json_text(name), "storage",
                     json_text(storage_name(variable->storage)), "path", json_text(variable->file),
                     "line", json_count(variable->line), "module", json_text(variable->module),
                     "misses", json_count(row->self.amount), "lines");
}

/* The page's profile, which need not be the one with the misses. */
struct shown {
    const struct profile *profile;
    uint32_t *functions; /* Its ids by those of the other; NULL if the two are one. */
};

static json_t *pack_line(const struct view *view, const struct breakdown_row *row,
                         struct shown shown)
{
    uint32_t id = view->frames[row->frame].location;
    const struct location *location =
        &view->profile
             ->locations[view->without_inlining ? profile_outermost(view->profile, id) : id];
    const char *path = profile_file_path(view->profile, location->file);
    json_t *line = pack_position(
        shown.functions ? shown.functions[location->function] : location->function,
        path ? profile_intern_file((struct profile *)shown.profile, path) : NO_ID, location->line);
    json_object_set_new(line, "name", json_text(view->profile->functions[location->function].name));
    json_object_set_new(line, "misses", json_count(row->self.amount));
    return line;
}

static json_t *pack_misses(const struct view *view, struct shown shown)
{
    OWNED(breakdown) *variables = breakdown_by(view, KEY_VARIABLE);
    OWNED(breakdown) *lines =
        breakdown_create(view, &(struct key_list){{KEY_VARIABLE, KEY_LINE}, 2});
    json_t *items = json_array();
    struct id_map places = {0};
    for (uint32_t index = 0; index < MIN(variables->row_count, VARIABLE_LIMIT); index++) {
        const struct breakdown_row *row = &variables->rows[index];
        id_map_intern(&places, breakdown_value(variables, row, KEY_VARIABLE), index);
        json_array_append_new(items, pack_variable(view, row));
    }
    for (uint32_t index = 0; index < lines->row_count; index++) {
        const struct breakdown_row *row = &lines->rows[index];
        uint32_t place = id_map_find(&places, breakdown_value(lines, row, KEY_VARIABLE));
        json_t *list = json_object_get(json_array_get(items, place), "lines");
        if (list && json_array_size(list) < LINE_LIMIT)
            json_array_append_new(list, pack_line(view, row, shown));
    }
    id_map_deinit(&places);
    return json_pack("{so sb so}", "total", json_count(view->total.amount), "isEstimate",
                     view->is_estimate, "variables", items);
}

static json_t *pack_level(struct selected_view subject, const char *metric, struct shown shown)
{
    struct selection selection = *subject.selection;
    selection.metric = metric;
    OWNED(view) *view = view_create(subject.view->profile, &selection, NULL);
    OWNED(variable_view) *split = view ? variable_view_create(view, NULL) : NULL;
    return split ? pack_misses(&split->view, shown) : NULL;
}

json_t *pack_variables(struct selected_view subject, struct selected_view partner)
{
    struct shown shown = {.profile = subject.view->profile};
    if (partner.view && profile_owner_misses(partner.view->profile)->is_recorded) {
        shown.functions = match_functions(partner.view, subject.view);
        subject = partner;
    }
    json_t *levels =
        profile_owner_misses(subject.view->profile)->is_recorded
            ? json_pack("{so so}", "first", pack_level(subject, METRIC_FOR_VARIABLES, shown),
                        "last", pack_level(subject, "LLm", shown))
            : NULL;
    g_free(shown.functions);
    return levels ?: json_null();
}
