#include "analysis/parallel/openmp_causes.h"
#include "formats/html/sections.h"
#include "profile/loading/load_openmp.h"

static json_t *pack_waits(const struct openmp_region *region)
{
    json_t *waits = json_array();
    for (uint32_t index = 0; index < region->wait_count; index++) {
        const struct openmp_wait *wait = &region->waits[index];
        json_t *item = pack_position(region->body, wait->file, wait->line);
        json_object_set_new(item, "kind", json_text(openmp_wait_name(wait->kind)));
        json_object_set_new(item, "count", json_count(wait->count));
        json_object_set_new(item, "wait", json_count(wait->wait));
        json_object_set_new(item, "overhead", json_count(wait->overhead));
        json_array_append_new(waits, item);
    }
    return waits;
}

static json_t *pack_callers(const struct view *view, struct callers callers)
{
    json_t *items = json_array();
    for (const struct caller *each = callers.items; each < callers.items + callers.count; each++) {
        json_t *item = pack_location(view, each->location);
        json_object_set_new(item, "instances", json_count(each->calls));
        json_object_set_new(item, "elapsed", json_count(each->cost));
        json_object_set_new(item, "potentialGain", json_count(each->loss));
        json_array_append_new(items, item);
    }
    return items;
}

static json_t *pack_region(const struct view *view, const struct openmp_region *region)
{
    json_t *item = pack_position(region->body, region->file, region->line);
    json_object_set_new(item, "holder", json_text(region->function));
    json_object_set_new(item, "isNested", json_boolean(region->is_nested));
    json_object_set_new(item, "threads", json_count(region->threads));
    json_object_set_new(item, "instances", json_count(region->instances));
    json_object_set_new(item, "elapsed", json_count(region->elapsed));
    json_object_set_new(item, "imbalance", json_count(region->imbalance));
    json_object_set_new(item, "lockWait", json_count(region->lock_wait));
    json_object_set_new(item, "overhead", json_count(region->overhead));
    json_object_set_new(item, "potentialGain", json_count(region->potential_gain));
    json_object_set_new(item, "waits", pack_waits(region));
    json_object_set_new(item, "callers", pack_callers(view, region->callers));
    return item;
}

/* The parts that differ in the user's own terms. */
static void pack_places(struct page *page, json_t *data, const struct view *view,
                        const struct openmp_analysis *openmp)
{
    json_t *regions = add_member(data, "regions", json_array());
    for (uint32_t index = 0; index < openmp->region_count; index++)
        json_array_append_new(regions, pack_region(view, &openmp->regions[index]));
    json_t *serial = add_member(data, "serialFunctions", json_object());
    uint32_t count = openmp->serial_function_count;
    set_column(page, serial, "fn", count, openmp->serial_functions[row].function);
    set_column(page, serial, "time", count, openmp->serial_functions[row].time);
}

static json_t *pack_causes(const struct view *view, const struct openmp_analysis *openmp)
{
    uint32_t count = 0;
    g_autofree struct barrier_cause *causes = profile_openmp(view->profile)->lacks_contexts
                                                  ? NULL
                                                  : find_barrier_causes(openmp, view, &count);
    json_t *items = json_array();
    for (uint32_t index = 0; index < count; index++) {
        json_t *item = barrier_cause_json(view->profile, &causes[index]);
        json_object_set_new(item, "at", pack_location(view, causes[index].location));
        json_array_append_new(items, item);
    }
    return items;
}

json_t *pack_openmp(struct page *page, const struct view *view)
{
    OWNED(openmp_analysis) *openmp = openmp_analyse(view);
    if (!openmp)
        return json_null();
    json_t *data = json_object();
    json_object_set_new(data, "ranks", json_count(openmp->ranks));
    json_object_set_new(data, "threads", json_count(openmp->threads));
    json_object_set_new(data, "processors", json_count(openmp->processors));
    json_object_set_new(data, "elapsed", json_count(openmp->elapsed));
    json_object_set_new(data, "serial", json_count(openmp->serial));
    json_object_set_new(data, "serialInMpi", json_count(openmp->serial_in_mpi));
    json_object_set_new(data, "efficiency", json_number(openmp->efficiency));
    set_column(page, data, "utilisation", openmp->utilisation ? openmp->threads + 1 : 0,
               openmp->utilisation[row]);

    pack_places(page, data, view, openmp);
    OWNED(openmp_analysis) *own = openmp_analyse_in_own_terms(view);
    pack_places(page, add_member(data, "own", json_object()), view, own);
    json_object_set_new(data, "causes", pack_causes(view, openmp));
    return data;
}
