#include "analysis/roofline/roofline.h"

#include "formats/html/sections.h"

enum {
    LOOP_LIMIT = 200
};

static json_t *pack_loop_position(const struct breakdown *loops, const struct breakdown_row *row,
                                  const struct listing *listing)
{
    const struct view *view = loops->view;
    const struct loop *loop = &view->loops->loops[breakdown_value(loops, row, KEY_LOOP)];
    json_t *item = pack_position(loop_function(view->profile, loop), loop->file, loop->source.line);
    struct location header = {.address = loop->header, .module = loop->module};
    json_object_set_new(item, "instruction", json_integer(page_id(listing_find(listing, &header))));
    return item;
}

json_t *pack_roofline(const struct roofline *roofline, const struct profile *shown,
                      const struct listing *listing)
{
    if (!roofline)
        return json_null();
    json_t *data = json_pack("{so}", "ceilings", ceilings_json(roofline->ceilings));
    json_t *loops = add_member(data, "loops", json_array());
    const struct rates *rates = roofline->rates;
    for (uint32_t index = 0; index < MIN(roofline->row_count, LOOP_LIMIT); index++) {
        const struct roofline_row *row = &roofline->rows[index];
        json_t *item = shown == roofline->timed->profile
                           ? pack_loop_position(rates->timed, row->rate->timed, listing)
                           : pack_loop_position(rates->counted, row->rate->counted, listing);
        struct cost time = row->rate->timed->self;
        json_object_set_new(item, "time", json_count(time.amount));
        json_object_set_new(item, "share", json_number(cost_share(time, roofline->timed->total)));
        json_object_set_new(item, "threads", json_count(row->threads));
        json_object_set_new(item, "gflops", json_number(row->flops / 1e9));
        json_t *traffic = add_member(item, "gbytes", json_object());
        for (enum data_level level = 0; level < LEVEL_COUNT; level++)
            json_object_set_new(traffic, bound_name(level), json_number(row->traffic[level] / 1e9));
        json_object_set_new(item, "intensity", json_number(roofline_intensity(row, row->level)));
        json_object_set_new(item, "level", json_text(bound_name(row->level)));
        json_object_set_new(item, "bound", json_text(bound_name(row->bound)));
        json_object_set_new(item, "ofCeiling", json_number(row->of_ceiling));
        json_array_append_new(loops, item);
    }
    return data;
}
