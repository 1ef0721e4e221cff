#include "analysis/breakdown/period_rows.h"
#include "analysis/comparison/matching.h"
#include "formats/html/sections.h"
#include "profile/loading/load_periods.h"

enum {
    FUNCTIONS_PER_ROW = 12,
    METRICS_SHOWN = 3,
};

static json_t *pack_row(const struct breakdown_row *row, const char *phase,
                        struct period_facts facts)
{
    return json_pack("{so so so so so so so s[]}", "phase", json_text(phase), "from",
                     json_count(facts.from), "to", json_count(facts.to), "elapsed",
                     json_count(facts.elapsed), "entries", json_count(facts.entries), "stepping",
                     json_count(facts.stepping), "cost", json_count(row->self.amount), "functions");
}

/* `partners` gives each function's id in the page. */
static json_t *pack_rows(const struct view *view, enum key key, const uint32_t *partners)
{
    OWNED(breakdown) *periods = breakdown_by(view, key);
    g_autofree struct period_facts *facts = breakdown_complete_periods(periods);
    json_t *rows = json_array();
    struct id_map places = {0};
    for (uint32_t index = 0; index < periods->row_count; index++) {
        const struct breakdown_row *row = &periods->rows[index];
        const char *phase = key == KEY_PHASE ? view->profile->threads[row->thread].phase : NULL;
        json_array_append_new(rows, pack_row(row, phase, facts[row->thread]));
        id_map_intern(&places, breakdown_value(periods, row, key), index);
    }
    OWNED(breakdown) *functions =
        breakdown_create(view, &(struct key_list){{key, KEY_FUNCTION}, 2});
    for (uint32_t index = 0; index < functions->row_count; index++) {
        const struct breakdown_row *row = &functions->rows[index];
        uint32_t function = partners[breakdown_value(functions, row, KEY_FUNCTION)];
        json_t *period =
            json_array_get(rows, id_map_find(&places, breakdown_value(functions, row, key)));
        json_t *list = json_object_get(period, "functions");
        if (row->self.amount > 0 && function != NO_ID && json_array_size(list) < FUNCTIONS_PER_ROW)
            json_array_append_new(list, json_pack("{si so}", "fn", (int)function, "cost",
                                                  json_count(row->self.amount)));
    }
    id_map_deinit(&places);
    return rows;
}

static json_t *pack_table(const struct view *view, const uint32_t *partners)
{
    bool has_phases = profile_periods(view->profile)->phases->len > 1;
    return json_pack(
        "{so sb so so}", "metric", json_text(view->measure.name), "onlyOwn", view->whole != NULL,
        "phases", has_phases ? pack_rows(view, KEY_PHASE, partners) : json_array(), "times",
        view->profile->cut.splits_time ? pack_rows(view, KEY_TIME, partners) : json_array());
}

json_t *pack_periods(const struct view *whole, struct selected_view split)
{
    if (!split.view)
        return json_null();
    const struct profile *profile = split.view->profile;
    g_autofree uint32_t *partners = match_functions(view_whole(split.view), whole);
    json_t *tables = json_array();
    for (uint32_t id = 0; id < MIN(profile->metric_count, METRICS_SHOWN); id++) {
        struct selection selection = *split.selection;
        selection.metric = profile->metrics[id].name;
        selection.only_own = true;
        OWNED(view) *own = view_create(profile, &selection, NULL);
        if (!own)
            continue;
        json_array_append_new(tables, pack_table(view_whole(own), partners));
        json_array_append_new(tables, pack_table(own, partners));
    }
    return tables;
}
