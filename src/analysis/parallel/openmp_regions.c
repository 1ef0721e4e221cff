#include "analysis/parallel/openmp_regions.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/view/forks.h"
#include "analysis/view/own_code.h"
#include "profile/loading/load_openmp.h"
#include "support/array.h"
#include "symbols/names.h"

/* Keeps a damaged count from sizing the histogram. */
enum {
    THREAD_LIMIT = 1 << 16
};

struct gathering {
    struct openmp_analysis *analysis;
    const struct profile *profile;
    const struct view *view;
    const uint32_t *own_frames;
    struct site_context *contexts;
    uint32_t context_count;
    struct id_map context_ids; /* By frame. */
    struct id_map places;      /* Numbers the pairs of a function and a line. */
    struct id_map regions;     /* By body and such a pair. */
    uint64_t *outer_widths;
    struct id_map kinds; /* Numbers the pairs of a region and a kind of wait. */
    struct id_map waits; /* From such a pair and a call to the index in the region. */
};

/* A site's region is a body's entry, or else a fork in the function that holds the directive. */
static struct openmp_region identify(const struct profile *profile, uint32_t location)
{
    uint32_t body = region_function(profile, location);
    const struct function *function = &profile->functions[body];
    const struct location *place = &profile->locations[location];
    if (function->flags & FUNCTION_OPENMP_BODY)
        return (struct openmp_region){.body = body, .file = function->file, .line = function->line};
    return (struct openmp_region){.body = body, .file = place->file, .line = place->line};
}

/* A body's caller is the fork, unless that was a jump from the end of the function. */
static bool is_called_by_holder(const struct view *view, uint32_t frame)
{
    const struct function *functions = view->profile->functions;
    const struct function *body = &functions[view->frames[frame].function];
    uint32_t parent = view->frames[frame].parent;
    return parent != NO_ID && body->flags & FUNCTION_OPENMP_BODY &&
           holds_directive(&functions[view->frames[parent].function], body);
}

static struct site_context add_context(struct gathering *gathering, const struct openmp_site *site,
                                       uint32_t frame)
{
    struct openmp_analysis *analysis = gathering->analysis;
    const struct view *view = gathering->view;
    struct openmp_region region = identify(gathering->profile, site->region);
    while (view_frame_is_inlined(view, frame) && view->frames[frame].function != region.body)
        frame = view->frames[frame].parent;
    uint32_t holder = region.body;
    region.via = NO_ID;
    if (analysis->is_in_own_terms && !is_own_function(view->profile, region.body))
        region.via = climb_to_own_code(view, gathering->own_frames, &frame);
    if (region.via != NO_ID) {
        holder = view->frames[frame].function;
        region.function = view->profile->functions[holder].name;
        region.file = view_location(view, frame)->file;
        region.line = view_location(view, frame)->line;
    } else if (is_called_by_holder(view, frame)) {
        frame = view->frames[frame].parent;
    }
    uint32_t place =
        id_map_intern(&gathering->places, id_pair(holder, region.line), gathering->places.count);
    uint32_t index =
        id_map_intern(&gathering->regions, id_pair(region.body, place), analysis->region_count);
    region.id = index;
    if (index == analysis->region_count)
        array_append(analysis->regions, analysis->region_count, region);
    return (struct site_context){.site = index, .frame = frame};
}

static struct site_context *find_context(struct gathering *gathering,
                                         const struct openmp_site *site)
{
    uint32_t frame = gathering->view->item_frames[site->node];
    uint32_t id = id_map_intern(&gathering->context_ids, frame, gathering->context_count);
    if (id == gathering->context_count)
        array_append(gathering->contexts, gathering->context_count,
                     add_context(gathering, site, frame));
    return &gathering->contexts[id];
}

/* Without debug information only GCC's symbols name a body's parent; its fork tells as much. */
static const char *holder_name(const struct profile *profile, const struct openmp_region *region,
                               uint32_t fork)
{
    const struct function *body = &profile->functions[region->body];
    size_t length = body->flags & FUNCTION_OPENMP_BODY ? openmp_parent_length(body->name) : 0;
    const char *name = body->name;
    if (length == 0 && fork != NO_ID)
        name = profile->functions[profile->locations[fork].function].name;
    g_autofree char *holder = g_strndup(name, openmp_parent_length(name) ?: strlen(name));
    return g_intern_string(holder);
}

static struct openmp_wait *find_wait(struct gathering *gathering, uint32_t region_index,
                                     const struct openmp_site *site)
{
    const struct profile *profile = gathering->profile;
    struct openmp_region *region = &gathering->analysis->regions[region_index];
    struct openmp_wait wanted = {.kind = site->kind, .file = NO_ID};
    if (site->kind != OPENMP_FORK && site->call != NO_ID) {
        wanted.file = profile->locations[site->call].file;
        wanted.line = profile->locations[site->call].line;
    }
    wanted.call = site->kind == OPENMP_FORK ? NO_ID : site->call;
    /* Barriers stay apart even on one line, which is all that GCC gives some of them. */
    uint32_t kind = id_map_intern(&gathering->kinds, id_pair(region_index, wanted.kind),
                                  gathering->kinds.count);
    uint32_t index =
        id_map_intern(&gathering->waits, id_pair(kind, wanted.call), region->wait_count);
    if (index == region->wait_count)
        array_append(region->waits, region->wait_count, wanted);
    return &region->waits[index];
}

static void add_site(struct gathering *gathering, const struct openmp_site *site)
{
    const struct openmp_amounts *amounts = &site->amounts;
    if (amounts->count + amounts->wait + amounts->overhead + amounts->elapsed == 0)
        return;
    struct site_context *context = find_context(gathering, site);
    context->amounts.loss += amounts->wait + amounts->overhead;
    context->amounts.cost += amounts->elapsed;
    context->amounts.calls += site->kind == OPENMP_FORK ? amounts->count : 0;
    uint32_t index = context->site;
    struct openmp_region *region = &gathering->analysis->regions[index];
    struct openmp_wait *wait = find_wait(gathering, index, site);
    wait->count += amounts->count;
    wait->wait += amounts->wait;
    wait->overhead += amounts->overhead;
    if (site->kind != OPENMP_FORK || amounts->count + amounts->elapsed == 0)
        return;
    if (!region->function)
        region->function = holder_name(gathering->profile, region, site->call);
    region->instances += amounts->count;
    region->elapsed += amounts->elapsed;
    region->threads = MAX(region->threads, (uint32_t)MIN(amounts->threads, THREAD_LIMIT));
    gathering->outer_widths[index] =
        MAX(gathering->outer_widths[index], MIN(amounts->outer_width, THREAD_LIMIT));
}

static int compare_waits(const void *left, const void *right, void *context)
{
    const struct openmp_wait *first = left, *second = right;
    const struct location *locations = context;
    return compare_values(first->kind == OPENMP_FORK, second->kind == OPENMP_FORK)
               ?: compare_values(first->line, second->line)
               ?: compare_values(first->call == NO_ID ? UINT64_MAX : locations[first->call].address,
                                 second->call == NO_ID ? UINT64_MAX
                                                       : locations[second->call].address);
}

static void finish_region(const struct gathering *gathering, uint32_t index)
{
    struct openmp_analysis *analysis = gathering->analysis;
    struct openmp_region *region = &analysis->regions[index];
    for (struct openmp_wait *wait = region->waits; wait < region->waits + region->wait_count;
         wait++) {
        wait->wait /= analysis->ranks;
        wait->overhead /= analysis->ranks;
        *(openmp_site_is_lock(wait->kind) ? &region->lock_wait : &region->imbalance) += wait->wait;
        region->overhead += wait->overhead;
    }
    qsort_r(region->waits, region->wait_count, sizeof *region->waits, compare_waits,
            gathering->profile->locations);
    uint64_t teams = MAX(gathering->outer_widths[index], 1);
    region->is_nested = gathering->outer_widths[index] > 0;
    region->instance_time = region->elapsed / MAX(region->instances, 1);
    region->elapsed /= analysis->ranks;
    region->potential_gain = (region->imbalance + region->lock_wait + region->overhead) / teams;
    for (uint32_t id = 0; id < region->callers.count; id++) {
        region->callers.items[id].cost /= analysis->ranks;
        region->callers.items[id].loss /= analysis->ranks * teams;
    }
    if (!region->function)
        region->function = holder_name(gathering->profile, region, NO_ID);
    analysis->threads =
        MAX(analysis->threads, (uint32_t)MIN(region->threads * teams, THREAD_LIMIT));
}

/* Regions that several of the program's threads fork run side by side, like nested ones. */
static void share_gains_among_forkers(struct openmp_analysis *analysis,
                                      const struct openmp_data *data, const bool *processes)
{
    uint64_t parallel = 0, summed = 0;
    for (uint32_t index = 0; index < data->process_count; index++)
        parallel += processes[data->processes[index].process] ? data->processes[index].parallel : 0;
    for (uint32_t index = 0; index < data->site_count; index++) {
        const struct openmp_site *site = &data->sites[index];
        summed +=
            processes[site->process] && site->amounts.outer_width == 0 ? site->amounts.elapsed : 0;
    }
    if (summed <= parallel + parallel / 100)
        return;
    for (uint32_t index = 0; index < analysis->region_count; index++) {
        struct openmp_region *region = &analysis->regions[index];
        double share = (double)parallel / (double)summed;
        region->potential_gain = scaled_count(region->potential_gain, share);
        for (uint32_t id = 0; id < region->callers.count; id++)
            region->callers.items[id].loss = scaled_count(region->callers.items[id].loss, share);
    }
}

static int compare_regions(const void *left, const void *right)
{
    const struct openmp_region *first = left, *second = right;
    return compare_values(second->potential_gain, first->potential_gain)
               ?: compare_values(id_pair(first->line, first->body),
                                 id_pair(second->line, second->body));
}

/* Once the regions are in order. */
static void link_sites(const struct gathering *gathering, const bool *processes)
{
    struct openmp_analysis *analysis = gathering->analysis;
    const struct openmp_data *data = profile_openmp(gathering->profile);
    g_autofree uint32_t *places = id_array_create(analysis->region_count);
    for (uint32_t index = 0; index < analysis->region_count; index++)
        places[analysis->regions[index].id] = index;
    analysis->site_regions = id_array_create(data->site_count);
    for (uint32_t index = 0; index < data->site_count; index++) {
        const struct openmp_site *site = &data->sites[index];
        uint32_t context =
            id_map_find(&gathering->context_ids, gathering->view->item_frames[site->node]);
        if (processes[site->process] && context != NO_ID)
            analysis->site_regions[index] = places[gathering->contexts[context].site];
    }
}

void openmp_gather_regions(struct openmp_analysis *analysis, const struct view *view,
                           const bool *processes)
{
    const struct profile *profile = view->profile;
    const struct openmp_data *data = profile_openmp(profile);
    g_autofree uint64_t *outer_widths = g_new0(uint64_t, data->site_count + 1);
    const struct view *whole = view_whole(view);
    g_autofree uint32_t *own_frames = view_own_frames(whole);
    struct gathering gathering = {analysis, profile, whole, own_frames,
                                  .outer_widths = outer_widths};
    for (uint32_t index = 0; index < data->site_count; index++)
        if (processes[data->sites[index].process] &&
            view_in_focus(whole, whole->item_frames[data->sites[index].node]))
            add_site(&gathering, &data->sites[index]);
    g_autofree struct callers *callers = find_callers(
        whole, own_frames, gathering.contexts, gathering.context_count, analysis->region_count);
    for (uint32_t index = 0; index < analysis->region_count; index++) {
        analysis->regions[index].callers = callers[index];
        finish_region(&gathering, index);
    }
    share_gains_among_forkers(analysis, data, processes);
    array_sort(analysis->regions, analysis->region_count, compare_regions);
    link_sites(&gathering, processes);
    g_free(gathering.contexts);
    id_map_deinit(&gathering.context_ids);
    id_map_deinit(&gathering.places);
    id_map_deinit(&gathering.regions);
    id_map_deinit(&gathering.kinds);
    id_map_deinit(&gathering.waits);
}

bool openmp_ran_untimed(const struct profile *profile)
{
    const struct openmp_data *data = profile_openmp(profile);
    if (data)
        return data->has_untimed_regions;
    for (uint32_t id = 0; id < profile->function_count; id++) {
        const struct function *function = &profile->functions[id];
        if (function->flags & FUNCTION_OPENMP_BODY ||
            g_strcmp0(function->name, "gomp_thread_start") == 0)
            return true;
    }
    return false;
}
