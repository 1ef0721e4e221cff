#include "analysis/parallel/mpi_json.h"

#include <math.h>

#include "analysis/measure/cost_json.h"
#include "analysis/parallel/mpi_sites.h"
#include "analysis/parallel/mpi_waits.h"
#include "analysis/view/view.h"

void mpi_add_to_json(json_t *object, const struct mpi_analysis *analysis)
{
    bool has_ranks = analysis->rank_count > 0;
    json_t *more =
        json_pack("{so so so so so so so so so}", "ranks", json_count(analysis->rank_count),
                  "library", json_text(analysis->library), "elapsed",
                  json_number(analysis->elapsed ? (double)analysis->elapsed / 1e9 : NAN),
                  "load_balance", json_number(analysis->load_balance), "communication_efficiency",
                  json_number(analysis->communication_efficiency), "parallel_efficiency",
                  json_number(analysis->parallel_efficiency), "openmp_efficiency",
                  json_number(analysis->openmp_efficiency), "hybrid_efficiency",
                  json_number(analysis->hybrid_efficiency), "busiest_rank",
                  has_ranks ? json_count(analysis->busiest_rank) : json_null());
    json_object_update_new(object, more);
    double serialisation = analysis->serialisation_efficiency,
           transfer = analysis->transfer_efficiency;
    json_object_update_new(
        object, json_pack("{so so so so so}", "serialisation_efficiency",
                          json_number(serialisation), "serialisation_efficiency_error",
                          json_number(serialisation * analysis->factor_error),
                          "transfer_efficiency", json_number(transfer), "transfer_efficiency_error",
                          json_number(transfer * analysis->factor_error), "clock_error",
                          json_number(analysis->waits ? analysis->waits->clock_error / 1e9 : NAN)));
    mpi_add_wait_to_json(object, &analysis->wait);
}

static json_t *cost_json(const struct view *view, const struct mpi_analysis *analysis,
                         struct caller amounts)
{
    bool is_timed = analysis->is_timed;
    return json_pack(
        "{so so so}", "time", is_timed ? json_nanoseconds(amounts.cost) : json_null(), "inclusive",
        is_timed ? json_null() : json_cost(&view->measure, (struct cost){.amount = amounts.cost}),
        "calls", json_count(amounts.calls));
}

static json_t *callers_json(const struct view *view, const struct mpi_analysis *analysis,
                            const struct mpi_site *site)
{
    json_t *callers = json_array();
    for (uint32_t index = 0; index < site->callers.count; index++) {
        json_t *caller = cost_json(view, analysis, site->callers.items[index]);
        add_place_to_json(caller, view->profile, site->callers.items[index].location);
        json_array_append_new(callers, caller);
    }
    return callers;
}

static json_t *stack_json(const struct view *view, const struct mpi_site *site)
{
    const struct view *whole = view_whole(view);
    json_t *stack = json_array();
    for (uint32_t frame = site->frame; frame != NO_ID;
         frame = mpi_context_caller(whole, frame, whole != view)) {
        json_t *place = json_object();
        add_place_to_json(place, view->profile, whole->frames[frame].location);
        json_array_append_new(stack, place);
    }
    return stack;
}

json_t *mpi_site_json(const struct view *view, const struct mpi_analysis *analysis,
                      const struct mpi_site *site)
{
    const struct profile *profile = view->profile;
    json_t *object = cost_json(view, analysis, mpi_site_amounts(site));
    json_t *timed = json_pack(
        "{so so ss so so so}", "bytes_sent", json_count(site->bytes_sent), "bytes_received",
        json_count(site->bytes_received), "kind", mpi_kind_name(site->kind), "min_time",
        json_nanoseconds(site->least_time), "max_time", json_nanoseconds(site->most_time),
        "max_time_rank", json_count(site->most_time_rank));
    if (site->most_time_rank == NO_ID)
        json_object_update_new(timed,
                               json_pack("{sn sn sn}", "min_time", "max_time", "max_time_rank"));
    const char *key;
    json_t *value;
    json_object_foreach(timed, key, value)
        json_object_set(object, key, analysis->is_timed ? value : json_null());
    json_decref(timed);
    mpi_add_wait_to_json(object, &site->wait);
    json_object_set_new(object, "call", json_text(site->call));
    add_place_to_json(object, profile, site->location);
    json_object_set_new(object, "via",
                        json_text(site->via == NO_ID ? NULL : profile->functions[site->via].name));
    if (analysis->is_by_context)
        json_object_set_new(object, "stack", stack_json(view, site));
    else
        json_object_set_new(object, "callers", callers_json(view, analysis, site));
    return object;
}
