#include "analysis/hangs/hang_json.h"

#include "analysis/parallel/callers.h"
#include "analysis/parallel/mpi_sites.h"

static json_t *json_id(uint32_t id)
{
    return id == NO_ID ? json_null() : json_count(id);
}

static json_t *json_ranks(const GArray *ranks)
{
    json_t *items = json_array();
    for (uint32_t index = 0; ranks && index < ranks->len; index++)
        json_array_append_new(items, json_count(g_array_index(ranks, uint32_t, index)));
    return items;
}

static void add_place(json_t *object, const struct view *view, uint32_t frame)
{
    add_place_to_json(object, view->profile, frame == NO_ID ? NO_ID : view->frames[frame].location);
}

json_t *rank_group_json(const struct hang *hang, const struct rank_group *group)
{
    const struct standing *first = group->first;
    bool is_timed = first->state == STANDING_IN_CALL || first->state == STANDING_ASLEEP;
    json_t *object = json_pack(
        "{so ss so so so so}", "ranks", json_ranks(group->ranks), "state",
        first->call ? "mpi" : standing_name(first), "call", json_text(first->call), "time",
        is_timed ? json_nanoseconds(group->lasted) : json_null(), "waits_for",
        json_ranks(group->awaited), "tag", json_id(group->has_one_tag ? group->tag : NO_ID));
    uint32_t frame = standing_own_frame(hang->view, first);
    add_place(object, hang->view, frame);
    json_t *stack = json_array();
    for (; frame != NO_ID; frame = mpi_context_caller(hang->view, frame, true)) {
        json_t *place = json_object();
        add_place(place, hang->view, frame);
        json_array_append_new(stack, place);
    }
    json_object_set_new(object, "stack", stack);
    return object;
}

static json_t *partners_json(const struct standing *standing)
{
    json_t *partners = json_array();
    for (uint32_t index = 0; index < standing->partner_count; index++) {
        const struct partner *partner = &standing->partners[index];
        const char *kind = partner->kind == PARTNER_DESTINATION ? "send"
                           : partner->kind == PARTNER_SOURCE    ? "receive"
                                                                : "collective";
        json_array_append_new(partners,
                              json_pack("{ss so so}", "kind", kind, "peer", json_id(partner->peer),
                                        "tag", json_id(partner->tag)));
    }
    return partners;
}

static json_t *open_call_json(const struct hang *hang, uint32_t index)
{
    const struct standing *standing = &hang->standings.all[index];
    const struct partner *first = standing->partner_count ? standing->partners : NULL;
    json_t *object = json_pack(
        "{so so so so so so so so}", "rank", json_count(standing->rank), "thread",
        json_count(hang->view->profile->threads[standing->thread].number), "call",
        json_text(standing->call), "peer", json_id(first ? first->peer : NO_ID), "tag",
        json_id(first ? first->tag : NO_ID), "time", json_nanoseconds(standing->lasted), "partners",
        partners_json(standing), "group", json_count(hang->standing_groups[index]));
    add_place(object, hang->view, standing_own_frame(hang->view, standing));
    return object;
}

void hang_add_to_json(json_t *object, const struct hang *hang)
{
    json_t *calls = json_array(), *groups = json_array();
    for (uint32_t index = 0; hang && index < hang->standings.count; index++) {
        if (hang->standings.all[index].call && hang->standing_groups[index] != NO_ID)
            json_array_append_new(calls, open_call_json(hang, index));
    }
    for (uint32_t id = 0; hang && id < hang->group_count; id++)
        json_array_append_new(groups, rank_group_json(hang, &hang->groups[id]));
    json_object_set_new(object, "open_calls", calls);
    json_object_set_new(object, "open_groups", groups);
    json_object_set_new(object, "cycle", json_ranks(hang ? hang->cycle : NULL));
    json_object_set_new(object, "verdict", json_text(hang ? hang->verdict : NULL));
}
