/* A view's frames as the page holds them. Those that differ only in addresses whose code the page
 * lacks are merged, and past the limit the middle of the coldest stacks is cut out. */
#pragma once

#include "formats/html/listing.h"

struct place {
    uint32_t function;
    uint32_t file;
    uint32_t line;
    uint32_t instruction; /* In the listing, or NO_ID. */
    uint32_t is_inlined;
};

struct outline_frame {
    uint32_t parent;
    uint32_t place;
    uint32_t site; /* That leads here from the parent. */
};

/* All calls from one line of one function to another function. */
struct outline_site {
    uint32_t place; /* Of one of the calls. */
    uint32_t callee;
    uint32_t written_callee; /* See analysis/view/callees.h. */
    bool is_inlined;
};

struct outline_call {
    uint32_t frame;
    uint32_t site;
    bool is_recursive;
};

struct outline {
    const struct view *view;
    const struct listing *listing; /* May be NULL. */
    struct place *places;
    struct outline_frame *frames; /* Parents first. */
    struct outline_site *sites;
    struct outline_call *calls;
    uint32_t place_count, frame_count, site_count, call_count;

    uint32_t *frame_ids; /* By the view's frame; NO_ID for one that was cut out. */
    uint32_t *call_ids;  /* By the call of a flat view, else by the frame that was called. */
    /* If so, one more function than the profile has stands for what was cut out. */
    bool is_pruned;
};

struct outline *outline_create(struct page *page, const struct view *view,
                               const struct listing *listing);
void outline_destroy(struct outline *outline);
DEFINE_CLEANUP(outline, outline_destroy)
