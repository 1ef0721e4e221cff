#include "formats/html/listing.h"

#include <stdlib.h>

#include "analysis/measure/executions.h"
#include "support/array.h"

/* Code that only leads to cost is worth seeing too, but less so. */
static const double caller_weight = 0.02;

/* Finding the bounds of code takes time, so a large profile's trifles are not even looked at. */
static const double trifling_share = 2e-6;
enum {
    LARGE_PROFILE_LOCATIONS = 50000
};

static bool extent_holds(const struct code_extent *extent, const struct location *location)
{
    return extent->module == location->module && extent->start <= location->address &&
           location->address < extent->end;
}

/* By location. Returns whether any were dropped as trifles. */
static bool weigh_locations(const struct view *view, double *weights)
{
    const struct profile *profile = view->profile;
    g_autofree double *functions = g_new0(double, profile->function_count + 1);
    for (uint32_t id = 0; id < view->frame_count; id++) {
        const struct frame *frame = &view->frames[id];
        double weight =
            (double)frame->self.amount + caller_weight * (double)frame->inclusive.amount;
        weights[frame->location] += weight;
        functions[frame->function] += weight;
    }
    bool has_trifles = false;
    for (uint32_t id = 0; id < profile->location_count; id++) {
        const struct location *location = &profile->locations[id];
        if (profile->location_count > LARGE_PROFILE_LOCATIONS && weights[id] > 0 &&
            functions[location->function] < trifling_share * (double)view->total.amount) {
            weights[id] = 0;
            has_trifles = true;
        }
    }
    return has_trifles;
}

static void weigh_extents(struct listing *listing, const struct profile *profile,
                          const double *weights)
{
    struct id_map ids = {0};
    struct code_extent extent = {0};
    for (uint32_t id = 0; id < profile->location_count; id++) {
        const struct location *location = &profile->locations[id];
        if (weights[id] == 0 || location->address == 0 || location->module == NO_ID)
            continue;
        if (!extent_holds(&extent, location) &&
            !profile_extent_at(profile, location->module, location->address, &extent)) {
            extent = (struct code_extent){0};
            continue;
        }
        uint32_t index = id_map_intern(&ids, address_key(extent.module, extent.start), ids.count);
        if (index == listing->extent_count)
            array_append(listing->extents, listing->extent_count,
                         (struct listed_extent){.extent = extent});
        listing->may_hold[profile_real_function(profile, id)] = true;
        listing->extents[index].weight += weights[id] / (double)MAX(extent.end - extent.start, 1);
    }
    id_map_deinit(&ids);
}

static int compare_heaviest_first(const void *left_pointer, const void *right_pointer)
{
    const struct listed_extent *left = left_pointer, *right = right_pointer;
    return compare_values(right->weight, left->weight);
}

static void decode(struct listing *listing, struct listed_extent *listed, struct byte_span code)
{
    struct code_reader reader = {code, listed->extent.start};
    listed->first = listing->instruction_count;
    for (struct instruction instruction; instruction_read(&reader, &instruction); listed->count++) {
        uint32_t id = array_append(listing->instructions, listing->instruction_count, instruction);
        uint32_t module = listed->extent.module;
        id_map_intern(&listing->index, address_key(module, instruction.address), id);
        id_map_intern(&listing->index,
                      address_key(module, instruction.address + instruction.size - 1), id);
    }
}

struct listing *listing_create(struct page *page, const struct view *view)
{
    struct listing *listing = g_new0(struct listing, 1);
    g_autofree double *weights = g_new0(double, view->profile->location_count + 1);
    listing->may_hold = g_new0(bool, view->profile->function_count + 1);
    bool is_partial = weigh_locations(view, weights);
    weigh_extents(listing, view->profile, weights);
    array_sort(listing->extents, listing->extent_count, compare_heaviest_first);

    uint64_t room = page->limits.code_bytes;
    uint32_t kept = 0;
    for (uint32_t index = 0; index < listing->extent_count; index++) {
        struct listed_extent listed = listing->extents[index];
        if (listed.extent.end - listed.extent.start > room) {
            is_partial = true;
            continue;
        }
        decode(listing, &listed, profile_extent_code(view->profile, &listed.extent));
        if (listed.count > 0) {
            room -= listed.extent.end - listed.extent.start;
            listing->extents[kept++] = listed;
        }
    }
    listing->extent_count = kept;
    if (is_partial && kept > 0)
        page_note_pruning(page,
                          "This page has the machine code of the %u costliest functions. For the "
                          "others: sonde annotate --asm",
                          kept);
    return listing;
}

void listing_destroy(struct listing *listing)
{
    g_free(listing->extents);
    g_free(listing->instructions);
    g_free(listing->may_hold);
    id_map_deinit(&listing->index);
    g_free(listing);
}

uint32_t listing_find(const struct listing *listing, const struct location *location)
{
    return id_map_find(&listing->index, address_key(location->module, location->address));
}
