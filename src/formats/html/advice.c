#include "analysis/advice/advice.h"

#include "analysis/advice/hot_loops.h"
#include "analysis/loops/description.h"
#include "formats/html/sections.h"

static const double least_loop_share = 0.005;

static json_t *pack_place(json_t *position, const struct listing *listing, uint32_t module,
                          uint64_t address)
{
    struct location loop = {.address = address, .module = module};
    json_object_set_new(position, "instruction",
                        json_integer(page_id(listing_find(listing, &loop))));
    return position;
}

static json_t *pack_loops(const struct view *view, const struct hot_loops *hot,
                          const struct listing *listing)
{
    json_t *loops = json_array();
    for (const struct hot_loop *next = hot->list; next < hot->list + hot->count; next++) {
        const struct loop *loop = next->loop;
        if (cost_share(next->self, view->total) < least_loop_share)
            continue;
        const struct diagnosis *diagnosis = diagnose_loop(view->profile, loop);
        g_autofree char *obstacles = list_obstacles(diagnosis),
                        *text = describe_diagnosis(view->profile, diagnosis);
        json_t *item =
            pack_position(next->function, loop->file, loop->file == NO_ID ? 0 : loop->source.line);
        json_object_set_new(item, "share", json_number(cost_share(next->self, view->total)));
        json_object_set_new(item, "obstacles", json_text(obstacles));
        json_object_set_new(item, "diagnosis", json_text(text));
        json_array_append_new(loops, pack_place(item, listing, loop->module, loop->header));
    }
    return loops;
}

static json_t *pack_finding(const struct finding *finding, const struct listing *listing)
{
    json_t *item = pack_position(finding->function, finding->file, finding->line);
    json_object_set_new(item, "evidence", json_text(finding->evidence));
    return pack_place(item, listing, finding->module, finding->address);
}

json_t *pack_advice(const struct view *view, const struct roofline *roofline,
                    const struct listing *listing)
{
    OWNED(advice) *advice = advice_create(view, roofline);
    json_t *groups = json_array();
    for (uint32_t id = 0; id < advice->group_count; id++) {
        const struct finding_group *group = &advice->groups[id];
        const struct finding *first = &advice->findings[group->first];
        json_t *findings = json_array();
        for (uint32_t index = group->first; index < group->end; index++)
            json_array_append_new(findings, pack_finding(&advice->findings[index], listing));
        json_array_append_new(groups,
                              json_pack("{so so ss so}", "title", json_text(first->title), "remedy",
                                        json_text(first->remedy), "gain",
                                        format_gain(group->gain).text, "findings", findings));
    }
    return json_pack("{so so so}", "groups", groups, "loops",
                     pack_loops(view, advice->hot, listing), "nextStep",
                     json_text(advice->next_step));
}
