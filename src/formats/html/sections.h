/* The parts of a page's data, a source file each. viewer/src/data/ gives their shapes. */
#pragma once

#include "formats/html/lanes.h"

struct roofline;

json_t *pack_run(const struct view *view);
json_t *pack_profile(struct page *page, const struct lanes *lanes, bool with_source);
json_t *pack_code(struct page *page, const struct lanes *lanes);
json_t *pack_sources(struct page *page, const struct view *view);
json_t *pack_base(struct page *page, struct selected_view after, struct selected_view before);
json_t *pack_advice(const struct view *view, const struct roofline *roofline,
                    const struct listing *listing);

/* Names and cycles take long, so they are worked out in the background. Meanwhile the profile may
 * gain metrics and notes, but no functions. Packing waits for the survey, and destroys it. */
struct function_survey *function_survey_start(const struct outline *outline);
json_t *pack_functions(struct page *page, struct function_survey *survey);

/* These give null where the profile has nothing of the kind. */
json_t *pack_scaling(const struct scaling *scaling);
json_t *pack_timeline(struct page *page, const struct lanes *lanes);
json_t *pack_periods(const struct view *whole, struct selected_view split);
json_t *pack_io(struct page *page, const struct view *view);
json_t *pack_locks(struct page *page, const struct view *view);
json_t *pack_openmp(struct page *page, const struct view *view);
/* Of whichever has them. `partner` may lack a view. */
json_t *pack_variables(struct selected_view subject, struct selected_view partner);
json_t *pack_roofline(const struct roofline *roofline, const struct profile *shown,
                      const struct listing *listing);
json_t *pack_mpi(struct page *page, const struct view *view);
json_t *pack_memory(struct page *page, const struct view *view);

static inline json_t *pack_position(uint32_t function, uint32_t file, uint32_t line)
{
    return json_pack("{so so so}", "fn", json_integer(page_id(function)), "file",
                     json_integer(page_id(file)), "line", json_integer(line));
}

static inline json_t *pack_location(const struct view *view, uint32_t id)
{
    const struct profile *profile = view->profile;
    if (id == NO_ID)
        return pack_position(NO_ID, NO_ID, 0);
    const struct location *location =
        &profile->locations[view->without_inlining ? profile_outermost(profile, id) : id];
    return pack_position(location->function, location->file, location->line);
}
