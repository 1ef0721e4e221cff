#include "analysis/advice/advice.h"

#include "formats/html/sections.h"

static json_t *pack_finding(const struct finding *finding, const struct listing *listing)
{
    json_t *item = pack_position(finding->function, finding->file, finding->line);
    struct location loop = {.address = finding->address, .module = finding->module};
    json_object_set_new(item, "evidence", json_text(finding->evidence));
    json_object_set_new(item, "instruction", json_integer(page_id(listing_find(listing, &loop))));
    return item;
}

json_t *pack_advice(const struct view *view, const struct listing *listing)
{
    OWNED(advice) *advice = advice_create(view);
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
    return json_pack("{so so}", "groups", groups, "nextStep", json_text(advice->next_step));
}
