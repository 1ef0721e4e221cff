/* The parts of a page's data, a source file each. viewer/src/data/ gives their shapes. */
#pragma once

#include "formats/html/lanes.h"

json_t *pack_run(const struct view *view);
json_t *pack_profile(struct page *page, const struct outline *outline, bool with_source);

/* By file id, for as many of the costliest files as the limit allows. */
json_t *pack_sources(struct page *page, const struct view *view);
json_t *pack_code(struct page *page, const struct lanes *lanes);
json_t *pack_functions(struct page *page, const struct outline *outline);
