#include "formats/html/outline.h"

#include "analysis/view/callees.h"
#include "formats/html/pruning.h"
#include "support/child_map.h"

struct builder {
    struct outline *outline;
    struct id_map files, lines, places, sites, calls;
    struct child_map frames;
    uint32_t *place_lines; /* By place: equal for those on one line of one function. */
    uint32_t place_line_count;
    uint32_t *location_places;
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
                     (struct outline_site){place, callee, callee, true});
    outline->sites[id].is_inlined &= is_inlined;
    return id;
}

static uint32_t intern_frame(struct builder *builder, uint32_t parent, uint32_t place_id)
{
    struct outline *outline = builder->outline;
    struct place place = outline->places[place_id];
    uint32_t id = child_map_intern(&builder->frames, parent, place_id, outline->frame_count);
    if (id == outline->frame_count) {
        uint32_t site = parent == NO_ID
                            ? NO_ID
                            : intern_site(builder, parent, place.function, place.is_inlined);
        array_append(outline->frames, outline->frame_count,
                     (struct outline_frame){parent, place_id, site});
    }
    return id;
}

static struct place place_of(const struct outline *outline, uint32_t id)
{
    const struct profile *profile = outline->view->profile;
    const struct location *location = &profile->locations[id];
    bool may_be_listed =
        outline->listing && outline->listing->may_hold[profile_real_function(profile, id)];
    return (struct place){
        .function = location->function,
        .file = location->file,
        .line = location->line,
        .instruction = may_be_listed ? listing_find(outline->listing, location) : NO_ID,
        .is_inlined = location->inlined_at != NO_ID,
    };
}

static uint32_t place_at(struct builder *builder, uint32_t location)
{
    uint32_t *place = &builder->location_places[location];
    if (*place == NO_ID)
        *place = intern_place(builder, place_of(builder->outline, location));
    return *place;
}

/* Adds `location` below `parent`, under the inlined calls that lead to it. */
static uint32_t intern_code(struct builder *builder, uint32_t parent, uint32_t location)
{
    uint32_t caller = builder->outline->view->profile->locations[location].inlined_at;
    if (caller != NO_ID)
        parent = intern_code(builder, parent, caller);
    return intern_frame(builder, parent, place_at(builder, location));
}

static void add_frames(struct builder *builder, const enum fate *fates)
{
    struct outline *outline = builder->outline;
    const struct view *view = outline->view;
    const struct place gap = {view->profile->function_count, NO_ID, 0, NO_ID, false};
    bool is_sampled = profile_is_sampled(view->profile);
    /* By frame: where the nearest frame at or above it that is kept went. */
    g_autofree uint32_t *anchors = id_array_create(view->frame_count);
    for (uint32_t id = 0; id < view->frame_count; id++) {
        const struct frame *frame = &view->frames[id];
        uint32_t anchor = anchors[id] = frame->parent == NO_ID ? NO_ID : anchors[frame->parent];
        enum fate fate = fates ? fates[id] : FATE_KEPT;
        if (fate == FATE_BELOW_GAP)
            outline->frame_ids[id] =
                intern_code(builder, intern_frame(builder, anchor, intern_place(builder, gap)),
                            frame->location);
        else if (fate != FATE_DROPPED)
            outline->frame_ids[id] =
                intern_frame(builder, anchor, place_at(builder, frame->location));
        if (fate != FATE_KEPT)
            continue;
        anchors[id] = outline->frame_ids[id];
        if (anchor != NO_ID && is_sampled)
            outline->sites[outline->frames[anchors[id]].site].written_callee = written_callee(
                view->profile, view->frames[frame->parent].location, frame->function);
    }
}

/* Calls are summed over their contexts, so they start from roots of their own, without cost. */
static uint32_t intern_call(struct builder *builder, uint32_t location, uint32_t callee,
                            bool is_recursive)
{
    struct outline *outline = builder->outline;
    uint32_t frame = intern_code(builder, NO_ID, location);
    uint32_t id = number_pair(&builder->calls, frame, callee);
    if (id == outline->call_count)
        array_append(
            outline->calls, outline->call_count,
            (struct outline_call){frame, intern_site(builder, frame, callee, false), is_recursive});
    return id;
}

static void add_calls(struct builder *builder)
{
    struct outline *outline = builder->outline;
    const struct view *view = view_as_recorded(outline->view);
    outline->call_ids = id_array_create(view->calls ? view->call_count : view->frame_count);
    for (uint32_t id = 0; id < view->call_count; id++) {
        const struct call *call = &view->calls[id];
        outline->call_ids[id] = intern_call(builder, view->frames[call->site].location,
                                            call->callee, view_call_is_recursive(view, call));
    }
    for (uint32_t id = 0; view->frame_calls && id < view->frame_count; id++) {
        const struct frame *frame = &view->frames[id];
        if (view->frame_calls[id] > 0 && frame->parent != NO_ID)
            outline->call_ids[id] =
                intern_call(builder, view->frames[frame->parent].location, frame->function, false);
    }
}

static struct outline *build_outline(const struct view *view, const struct listing *listing,
                                     const enum fate *fates)
{
    struct outline *outline = g_new(struct outline, 1);
    *outline = (struct outline){
        .view = view,
        .listing = listing,
        .frame_ids = id_array_create(view->frame_count),
        .is_pruned = fates != NULL,
    };
    struct builder builder = {.outline = outline,
                              .location_places = id_array_create(view->profile->location_count)};
    add_frames(&builder, fates);
    add_calls(&builder);

    struct id_map *maps[] = {&builder.files, &builder.lines, &builder.places, &builder.sites,
                             &builder.calls};
    for (size_t index = 0; index < G_N_ELEMENTS(maps); index++)
        id_map_deinit(maps[index]);
    child_map_deinit(&builder.frames);
    g_free(builder.place_lines);
    g_free(builder.location_places);
    return outline;
}

struct outline *outline_create(struct page *page, const struct view *view,
                               const struct listing *listing)
{
    /* Merging often brings the frames within the limit. */
    struct outline *outline = build_outline(view, listing, NULL);
    g_autofree enum fate *fates =
        outline->frame_count > page->limits.frames ? prune_frames(page, view) : NULL;
    if (!fates)
        return outline;
    outline_destroy(outline);
    return build_outline(view, listing, fates);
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
