#include "profile/loading/load_timeline.h"

#include "profile/loading/load_openmp.h"
#include "profile/loading/load_periods.h"
#include "profile/loading/load_samples.h"
#include "profile/loading/openmp_stacks.h"

#define ATTACHMENT "timeline"

enum {
    STRETCH_LIMIT = 1 << 20
};

static void destroy_data(void *argument)
{
    struct timeline_data *data = argument;
    g_free(data->stretches);
    g_free(data);
}

const struct timeline_data *profile_timeline(const struct profile *profile)
{
    return profile_attachment(profile, ATTACHMENT);
}

static void coarsen(struct timeline_data *data)
{
    unsigned finest = GRID_SHIFT_LIMIT;
    for (size_t index = 0; index < data->count; index++)
        finest = MIN(finest, data->stretches[index].shift);
    data->least_shift = MIN(MAX(data->least_shift, finest) + 1, GRID_SHIFT_LIMIT);
    size_t kept = 0;
    for (const struct stretch *each = data->stretches; each < data->stretches + data->count; each++)
        if (grid_holds_tick(each->start, each->end, data->least_shift))
            data->stretches[kept++] = *each;
    data->count = kept;
}

static void add_stretch(struct timeline_data *data, struct stretch stretch)
{
    bool is_full = data->count == data->capacity;
    while (is_full && data->count > STRETCH_LIMIT * 3 / 4 && data->least_shift < GRID_SHIFT_LIMIT)
        coarsen(data);
    if (data->count == data->capacity) {
        data->capacity = MAX(2 * data->capacity, 256);
        data->stretches = g_renew(struct stretch, data->stretches, data->capacity);
    }
    data->stretches[data->count++] = stretch;
}

static uint32_t node_of(struct profile *profile, const struct stretch *stretch)
{
    uint32_t node =
        openmp_tidy_stack(profile, stretch->node, stretch->activity, stretch->region != NO_ID);
    if (node != NO_ID || !stretch->is_blocked)
        return node;
    return profile_intern_node(profile, NO_ID,
                               profile_intern_address(profile, MARKER_MODULE, MARKER_BLOCKED));
}

static void read_timeline(struct image *image, unsigned type, struct byte_reader *fields)
{
    if (type != RECORD_TIMELINE || image->profile->wishes.skips_timeline)
        return;
    if (!profile_timeline(image->profile))
        profile_attach(image->profile, ATTACHMENT, g_new0(struct timeline_data, 1), destroy_data);
    struct timeline_data *data = profile_attachment(image->profile, ATTACHMENT);
    uint64_t shift = bytes_number(fields);
    if (shift > GRID_SHIFT_LIMIT)
        bytes_fail(fields);

    for (uint64_t tick = 0; bytes_left(fields) > 0;) {
        uint64_t thread = bytes_number(fields);
        tick += (uint64_t)bytes_signed(fields);
        uint64_t length = bytes_number(fields);
        uint64_t stack = bytes_number(fields);
        uint64_t region = bytes_number(fields);
        uint64_t state = bytes_number(fields), activity = state % STATES_PER_PHASE / 2;
        if ((tick | length) >> (GRID_SHIFT_LIMIT + 4 - shift))
            bytes_fail(fields);
        struct stretch stretch = {.start = tick << shift,
                                  .end = (tick + length) << shift,
                                  .shift = (uint8_t)shift,
                                  .phase = (uint16_t)MIN(state / STATES_PER_PHASE, PHASE_LIMIT - 1),
                                  .activity = activity <= ACTIVITY_MPI ? activity : 0,
                                  .is_blocked = state % 2};
        if (!grid_holds_tick(stretch.start, stretch.end, data->least_shift))
            continue;
        stretch.thread = image_thread(image, thread, 0, fields);
        stretch.node = image_stack(image, stack, fields);
        stretch.region = image_region(image, region, fields);
        if (fields->failed)
            return;
        stretch.node = node_of(image->profile, &stretch);
        add_stretch(data, stretch);
    }
}

struct overlap {
    struct image *image;
    uint64_t kept, all;
};

static void add_overlap(void *context, struct period period, uint64_t elapsed)
{
    struct overlap *overlap = context;
    overlap->all += elapsed;
    overlap->kept += image_keeps(overlap->image, period) ? elapsed : 0;
}

/* A sleep is recorded by the sample after it, which may be in another phase. */
static bool is_in_kept_phase(struct image *image, const struct stretch *stretch)
{
    if (!stretch->is_blocked)
        return image_keeps_phase(image, stretch->phase);
    struct overlap overlap = {.image = image};
    image_visit_periods(image, stretch->start, stretch->end, add_overlap, &overlap);
    return 2 * overlap.kept >= overlap.all && overlap.kept > 0;
}

static void apply_cut(struct image *image)
{
    const struct profile *profile = image->profile;
    struct timeline_data *data = profile_attachment(profile, ATTACHMENT);
    if (!data || !profile_is_cut(profile))
        return;
    size_t kept = data->count;
    while (kept > 0 && profile->threads[data->stretches[kept - 1].thread].process == image->process)
        kept--;
    uint64_t offset = image_offset(image);
    for (size_t index = kept; index < data->count; index++) {
        struct stretch stretch = data->stretches[index];
        stretch.start = MAX(stretch.start + offset, profile->cut.from) - offset;
        stretch.end =
            MIN(stretch.end + offset, MAX(profile->cut.to ?: UINT64_MAX, offset)) - offset;
        if (stretch.start < stretch.end &&
            (!profile->cut.phases || is_in_kept_phase(image, &stretch)))
            data->stretches[kept++] = stretch;
    }
    data->count = kept;
}

const struct family_loader timeline_loader = {.read = read_timeline, .finish = apply_cut};
