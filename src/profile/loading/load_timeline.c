#include "profile/loading/load_timeline.h"

#include "profile/loading/load_openmp.h"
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
    if (type != RECORD_TIMELINE)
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
        uint64_t state = bytes_number(fields);
        if ((tick | length) >> (GRID_SHIFT_LIMIT + 4 - shift))
            bytes_fail(fields);
        struct stretch stretch = {.start = tick << shift,
                                  .end = (tick + length) << shift,
                                  .shift = (uint8_t)shift,
                                  .activity = state / 2 <= ACTIVITY_MPI ? state / 2 : 0,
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

const struct family_loader timeline_loader = {.read = read_timeline};
