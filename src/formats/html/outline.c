#include "formats/html/outline.h"

#include "formats/html/pruning.h"
#include "support/array.h"

struct builder {
    struct outline *outline;
    struct id_map files, lines, places, frames, sites, calls;
    uint32_t *place_lines; /* By place: equal for those on one line of one function. */
    uint32_t place_line_count;
};

static uint32_t number_pair(struct id_map *numbers, uint32_t first, uint32_t second)
{
    return id_map_intern(numbers, id_pair(first, second), numbers->count);
}

static uint32_t intern_place(struct builder *builder, struct place place)
{
    struct outline *outline = builder->outline;
    uint32_t file = number_pair(&builder->files, place.function, place.file);
    uint32_t line = number_pair(&builder->lines, file, place.line);
    uint32_t id = number_pair(&builder->places, line << 1 | place.is_inlined, place.instruction);
    if (id == outline->place_count) {
        array_append(outline->places, outline->place_count, place);
        array_append(builder->place_lines, builder->place_line_count, line);
    }
    return id;
}

static uint32_t intern_site(struct builder *builder, uint32_t frame, uint32_t callee,
                            bool is_inlined)
{
    struct outline *outline = builder->outline;
    uint32_t place = outline->frames[frame].place;
    uint32_t id = number_pair(&builder->sites, builder->place_lines[place], callee);
    if (id == outline->site_count)
        array_append(outline->sites, outline->site_count,
                     (struct outline_site){place, callee, true});
    outline->sites[id].is_inlined &= is_inlined;
    return id;
}

static uint32_t intern_frame(struct builder *builder, uint32_t parent, struct place place)
{
    struct outline *outline = builder->outline;
    uint32_t place_id = intern_place(builder, place);
    uint32_t id = number_pair(&builder->frames, parent, place_id);
    if (id == outline->frame_count) {
        uint32_t site = parent == NO_ID
                            ? NO_ID
                            : intern_site(builder, parent, place.function, place.is_inlined);
        array_append(outline->frames, outline->frame_count,
                     (struct outline_frame){parent, place_id, site});
    }
    return id;
}

static struct place place_of(const struct outline *outline, uint32_t frame)
{
    const struct profile *profile = outline->view->profile;
    const struct location *location = view_location(outline->view, frame);
    bool may_be_listed =
        outline->listing &&
        outline->listing
            ->may_hold[profile_real_function(profile, outline->view->frames[frame].location)];
    return (struct place){
        .function = location->function,
        .file = location->file,
        .line = location->line,
        .instruction = may_be_listed ? listing_find(outline->listing, location) : NO_ID,
        .is_inlined = location->inlined_at != NO_ID,
    };
}

static void add_frames(struct builder *builder, const enum fate *fates)
{
    struct outline *outline = builder->outline;
    const struct view *view = outline->view;
    const struct place gap = {view->profile->function_count, NO_ID, 0, NO_ID, false};
    /* By frame: where the nearest frame at or above it that is kept went. */
    g_autofree uint32_t *anchors = id_array_create(view->frame_count);
    for (uint32_t id = 0; id < view->frame_count; id++) {
        uint32_t parent = view->frames[id].parent;
        uint32_t anchor = anchors[id] = parent == NO_ID ? NO_ID : anchors[parent];
        enum fate fate = fates ? fates[id] : FATE_KEPT;
        if (fate == FATE_DROPPED)
            continue;
        struct place place = place_of(outline, id);
        if (fate == FATE_BELOW_GAP) {
            anchor = intern_frame(builder, anchor, gap);
            place.is_inlined = false;
        }
        outline->frame_ids[id] = intern_frame(builder, anchor, place);
        if (fate == FATE_KEPT)
            anchors[id] = outline->frame_ids[id];
    }
}

static void add_calls(struct builder *builder)
{
    struct outline *outline = builder->outline;
    const struct view *view = outline->view;
    for (uint32_t id = 0; id < view->call_count; id++) {
        const struct call *call = &view->calls[id];
        uint32_t frame = outline->frame_ids[call->site];
        outline->call_ids[id] = number_pair(&builder->calls, frame, call->callee);
        if (outline->call_ids[id] < outline->call_count)
            continue;
        uint32_t site = intern_site(builder, frame, call->callee, false);
        array_append(outline->calls, outline->call_count,
                     (struct outline_call){frame, site, view_call_is_recursive(view, call)});
    }
}

struct outline *outline_create(struct page *page, const struct view *view,
                               const struct listing *listing)
{
    g_autofree enum fate *fates = prune_frames(page, view);
    struct outline *outline = g_new(struct outline, 1);
    *outline = (struct outline){
        .view = view,
        .listing = listing,
        .frame_ids = id_array_create(view->frame_count),
        .call_ids = id_array_create(view->call_count),
        .is_pruned = fates != NULL,
    };
    struct builder builder = {.outline = outline};
    add_frames(&builder, fates);
    add_calls(&builder);

    struct id_map *maps[] = {&builder.files,  &builder.lines, &builder.places,
                             &builder.frames, &builder.sites, &builder.calls};
    for (size_t index = 0; index < G_N_ELEMENTS(maps); index++)
        id_map_deinit(maps[index]);
    g_free(builder.place_lines);
    return outline;
}

void outline_destroy(struct outline *outline)
{
    g_free(outline->places);
    g_free(outline->frames);
    g_free(outline->sites);
    g_free(outline->calls);
    g_free(outline->frame_ids);
    g_free(outline->call_ids);
    g_free(outline);
}
