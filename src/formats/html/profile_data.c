#include "formats/html/sections.h"

#include "analysis/measure/burst_error.h"

static json_t *pack_terms(const struct weighted_sum *sum)
{
    json_t *terms = json_array();
    for (uint32_t term = 0; term < sum->count; term++)
        json_array_append_new(terms,
                              json_pack("[ii]", sum->terms[term].metric, sum->terms[term].weight));
    return terms;
}

static json_t *pack_metrics(const struct view *view)
{
    const struct profile *profile = view->profile;
    json_t *metrics = json_array();
    g_autoptr(GPtrArray) names = measure_names(profile);
    for (unsigned index = 0; index < names->len; index++) {
        struct measure measure;
        if (!measure_find(&measure, profile, names->pdata[index], NULL))
            continue;
        double weight = measure.is_sampled
                            ? view_sample_weight(view, &measure, view_measure_total(view, &measure))
                            : 0;
        json_t *metric =
            json_pack("{so so so sb sf so so}", "name", json_text(measure.name), "description",
                      json_text(metric_description(measure.name)), "unit", json_text(measure.unit),
                      "isTime", measure.is_time, "sampleWeight", weight, "terms",
                      pack_terms(&measure.amount), "per", pack_terms(&measure.basis));
        if (is_from_bursts(&measure))
            json_object_set_new(metric, "bursts",
                                json_pack("{so so sf}", "variance", pack_terms(&measure.variance),
                                          "doubt", pack_terms(&measure.doubt), "worth",
                                          measure.burst_worth));
        json_array_append_new(metrics, metric);
    }
    return metrics;
}

static void pack_names(json_t *data, const struct profile *profile)
{
    json_t *modules = add_member(data, "modules", json_array());
    for (uint32_t id = 0; id < profile->module_count; id++) {
        const struct module *module = &profile->modules[id];
        json_array_append_new(
            modules, json_pack("{so sb sb sb}", "name", json_text(module->name ?: "[unknown]"),
                               "isProgram", module->kind == MODULE_PROGRAM, "isMarker",
                               id == MARKER_MODULE, "isUnreadable", module->is_unreadable));
    }
    json_t *recorded = add_member(data, "recorded", json_array());
    json_t *knows_inclusive = add_member(data, "knowsInclusive", json_array());
    for (uint32_t id = 0; id < profile->metric_count; id++) {
        json_array_append_new(recorded, json_text(profile->metrics[id].name));
        json_array_append_new(knows_inclusive,
                              json_boolean(metric_has_inclusive_costs(profile, id)));
    }
    json_t *files = add_member(data, "files", json_array());
    for (uint32_t id = 0; id < profile->file_count; id++)
        json_array_append_new(files, json_text(profile->files[id].path));
}

static json_t *pack_places(struct page *page, const struct place *places, uint32_t count)
{
    json_t *table = json_object();
    set_column(page, table, "fn", count, places[row].function);
    set_column(page, table, "file", count, page_id(places[row].file));
    set_column(page, table, "line", count, places[row].line);
    set_column(page, table, "instruction", count, page_id(places[row].instruction));
    set_column(page, table, "isInlined", count, places[row].is_inlined);
    return table;
}

static json_t *pack_frames(struct page *page, const struct outline_frame *frames, uint32_t count)
{
    json_t *table = json_object();
    set_column(page, table, "parent", count, page_id(frames[row].parent));
    set_column(page, table, "place", count, frames[row].place);
    set_column(page, table, "site", count, page_id(frames[row].site));
    return table;
}

static json_t *pack_sites(struct page *page, const struct outline *outline)
{
    const struct outline_site *sites = outline->sites;
    const struct place *places = outline->places;
    uint32_t count = outline->site_count;
    json_t *table = json_object();
    set_column(page, table, "caller", count, places[sites[row].place].function);
    set_column(page, table, "callee", count, sites[row].callee);
    set_column(page, table, "writtenCallee", count, sites[row].written_callee);
    set_column(page, table, "file", count, page_id(places[sites[row].place].file));
    set_column(page, table, "line", count, places[sites[row].place].line);
    set_column(page, table, "isInlined", count, sites[row].is_inlined);
    return table;
}

static json_t *pack_calls(struct page *page, const struct outline_call *calls, uint32_t count)
{
    json_t *table = json_object();
    set_column(page, table, "frame", count, calls[row].frame);
    set_column(page, table, "site", count, calls[row].site);
    set_column(page, table, "isRecursive", count, calls[row].is_recursive);
    return table;
}

static bool has_estimated_lines(const struct profile *profile)
{
    for (uint32_t id = 0; id < profile->location_count; id++) {
        if (profile->locations[id].inlined_at != NO_ID &&
            (profile->functions[profile_real_function(profile, id)].flags &
             FUNCTION_ESTIMATED_LINES))
            return true;
    }
    return false;
}

json_t *pack_profile(struct page *page, const struct lanes *lanes, bool with_source)
{
    const struct outline *outline = lanes->outline;
    const struct view *view = outline->view;
    struct function_survey *survey = function_survey_start(outline);
    json_t *data = json_object();
    json_object_set_new(data, "isSampled", json_boolean(profile_is_sampled(view->profile)));
    json_object_set_new(data, "isTreeEstimated", json_boolean(view->profile->is_tree_estimated));
    json_object_set_new(data, "hasCallCosts", json_boolean(view_as_recorded(view)->calls));
    json_object_set_new(data, "hasEstimatedLines",
                        json_boolean(has_estimated_lines(view->profile)));
    json_object_set_new(data, "isPruned", json_boolean(outline->is_pruned));
    json_object_set_new(data, "metrics", pack_metrics(view));
    json_object_set_new(data, "defaultMetric", json_text(view->measure.name));
    pack_names(data, view->profile);
    json_object_set_new(data, "sources", with_source ? pack_sources(page, view) : json_array());
    json_object_set_new(data, "places", pack_places(page, outline->places, outline->place_count));
    json_object_set_new(data, "frames", pack_frames(page, outline->frames, outline->frame_count));
    json_object_set_new(data, "sites", pack_sites(page, outline));
    json_object_set_new(data, "calls", pack_calls(page, outline->calls, outline->call_count));
    json_object_set_new(data, "lanes", pack_lanes(page, lanes));
    json_object_set_new(data, "selfCosts", pack_self_costs(page, lanes));
    json_object_set_new(data, "callCosts", pack_call_costs(page, lanes));
    json_object_set_new(data, "code", pack_code(page, lanes));
    json_object_set_new(data, "functions", pack_functions(page, survey));
    return data;
}
