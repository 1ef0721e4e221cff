#include "profile/loading/load_waits.h"

#include <math.h>

#include "profile/loading/load_mpi.h"
#include "profile/loading/load_periods.h"
#include "profile/loading/load_samples.h"
#include "profile/loading/openmp_stacks.h"
#include "support/array.h"

#define ATTACHMENT "waits"

enum {
    FAMILY = RECORD_FAMILY_WAITS / RECORD_FAMILY_SIZE,
    OPERATION_LIMIT = 1 << 19,
    SHIFT_LIMIT = 62,
};

/* The two steps from a row's fields to its id. */
struct gap_ids {
    struct id_map gaps, rows;
};

static void destroy_data(void *pointer)
{
    struct wait_data *data = pointer;
    g_free(data->operations);
    g_free(data->gaps);
    g_free(data->clocks);
    g_free(data);
}

const struct wait_data *profile_waits(const struct profile *profile)
{
    return profile_attachment(profile, ATTACHMENT);
}

struct wait_data *profile_edit_waits(struct profile *profile)
{
    if (!profile_waits(profile)) {
        struct wait_data *data = g_new0(struct wait_data, 1);
        data->thinning = (struct thinning){1, 1};
        profile_attach(profile, ATTACHMENT, data, destroy_data);
    }
    return profile_attachment(profile, ATTACHMENT);
}

static void drop_thinned(struct wait_data *data)
{
    uint32_t count = 0;
    for (uint32_t index = 0; index < data->operation_count; index++) {
        if (passes_thinning(data, &data->operations[index]))
            data->operations[count++] = data->operations[index];
    }
    data->operation_count = count;
}

void thin_operations(struct wait_data *data, uint32_t limit)
{
    drop_thinned(data);
    for (int step = 0; step < SHIFT_LIMIT && data->operation_count > limit; step++) {
        uint32_t lucky = 0;
        for (uint32_t index = 0; index < data->operation_count; index++)
            lucky += lot_wins(data->operations[index].operation.lot, data->thinning.least_chance);
        if (lucky > data->operation_count / 2)
            data->thinning.least_chance /= 2;
        else
            data->thinning.sure_weight *= 2;
        drop_thinned(data);
    }
}

/* Returns the ticks from which the record's first operation counts. */
static uint64_t read_clock_and_thinning(struct image *image, struct wait_data *data,
                                        struct byte_reader *fields)
{
    struct tick_clock clock = {.ticks = bytes_number(fields)};
    clock.elapsed = bytes_number(fields);
    uint64_t ticks = bytes_number(fields), elapsed = bytes_number(fields);
    uint64_t rarity = bytes_number(fields), sure_shift = bytes_number(fields);
    if (ticks <= clock.ticks || elapsed <= clock.elapsed || rarity > LOT_BITS ||
        sure_shift > SHIFT_LIMIT)
        bytes_fail(fields);
    if (fields->failed)
        return 0;
    clock.baseline = elapsed - clock.elapsed;
    clock.tick = (double)clock.baseline / (double)(ticks - clock.ticks);
    while (data->clock_count <= image->process)
        array_append(data->clocks, data->clock_count, (struct tick_clock){0});
    data->clocks[image->process] = clock;
    data->thinning.least_chance = MIN(data->thinning.least_chance, ldexp(1, -(int)rarity));
    data->thinning.sure_weight =
        MAX(data->thinning.sure_weight, ldexp(clock.tick, (int)sure_shift));
    return clock.ticks;
}

/* A float that holds a number of 62 bits can be made a number again. */
static float read_length(struct byte_reader *fields)
{
    uint64_t length = bytes_number(fields);
    if (length >> SHIFT_LIMIT)
        bytes_fail(fields);
    return (float)length;
}

static void read_past(struct image *image, struct operation *operation, struct byte_reader *fields)
{
    uint64_t count = bytes_number(fields);
    if (count > PAST_LIMIT)
        bytes_fail(fields);
    while (!fields->failed && operation->past_count < count) {
        struct past_stretch *stretch = &operation->past[operation->past_count++];
        uint64_t place = bytes_number(fields);
        stretch->site = image_mpi_cost(image, place / 2, fields);
        stretch->is_call = place % 2;
        stretch->back = read_length(fields);
        stretch->length = read_length(fields);
    }
}

/* In a large job, nearly all operations are thinned out. */
static void skip_past(struct byte_reader *fields)
{
    enum {
        NUMBERS_PER_STRETCH = 3
    };
    for (uint64_t left = NUMBERS_PER_STRETCH * bytes_number(fields); left > 0 && !fields->failed;
         left--)
        bytes_number(fields);
}

/* A long call may reach over the edge of a window. */
static void apply_cut(struct image *image, const struct tick_clock *clock,
                      struct kept_operation *kept)
{
    static const double latest = 1e18;
    const struct run_cut *cut = &image->profile->cut;
    const struct operation *operation = &kept->operation;
    double length = (double)(operation->left - operation->entered) * clock->tick;
    double start =
        (double)clock->elapsed + (double)(int64_t)(operation->entered - clock->ticks) * clock->tick;
    start = CLAMP(start, 0, latest);
    double from = 0, to = 1;
    if (length > 2 * TWO_FINEST_SLICES) {
        double in_run = (double)slice_start(image_slice_at(image, (uint64_t)start));
        from = CLAMP(((double)cut->from - in_run) / length, 0, 1);
        to = cut->to ? CLAMP(((double)cut->to - in_run) / length, from, 1) : 1;
    }
    uint64_t middle = (uint64_t)MIN(start + length * (from + to) / 2, latest);
    if (image_keeps(image, (struct period){operation->phase, image_slice_at(image, middle)})) {
        kept->kept_from = (float)from;
        kept->kept_to = (float)to;
    }
}

/* Up to its past. */
static struct kept_operation read_operation(struct image *image, uint64_t previous,
                                            struct byte_reader *fields)
{
    struct kept_operation kept = {.process = image->process};
    struct operation *operation = &kept.operation;
    operation->key = bytes_number(fields);
    operation->lot = (uint32_t)bytes_number(fields);
    operation->site = image_mpi_cost(image, bytes_number(fields), fields);
    uint64_t part = bytes_number(fields);
    operation->party = (uint8_t)(part / 4);
    operation->steps = part % 4;
    operation->partners = (uint32_t)bytes_number(fields);
    operation->siblings = (uint32_t)bytes_number(fields);
    operation->entered = previous + (uint64_t)bytes_signed(fields);
    operation->left = operation->entered + bytes_number(fields);
    operation->inside = read_length(fields);
    operation->weight = read_length(fields);
    operation->phase = (uint16_t)bytes_number(fields);
    if (operation->key >> KEY_BITS || part / 4 >= PARTY_COUNT || operation->steps == 0 ||
        ((operation->steps & OPERATION_ENDS) && operation->siblings == 0))
        bytes_fail(fields);
    return kept;
}

static void read_operations(struct image *image, struct byte_reader *fields)
{
    struct wait_data *data = profile_edit_waits(image->profile);
    uint64_t previous = read_clock_and_thinning(image, data, fields);
    while (bytes_left(fields) > 0) {
        struct kept_operation kept = read_operation(image, previous, fields);
        previous = kept.operation.entered;
        if (data->operation_count >= OPERATION_LIMIT)
            thin_operations(data, OPERATION_LIMIT / 4 * 3);
        if (fields->failed || !passes_thinning(data, &kept)) {
            skip_past(fields);
            continue;
        }
        read_past(image, &kept.operation, fields);
        apply_cut(image, &data->clocks[image->process], &kept);
        if (!fields->failed)
            array_append(data->operations, data->operation_count, kept);
    }
}

static void read_gaps(struct image *image, struct gap_ids *ids, struct byte_reader *fields)
{
    struct wait_data *data = profile_edit_waits(image->profile);
    while (bytes_left(fields) > 0) {
        struct gap_row row = {.site = image_mpi_cost(image, bytes_number(fields), fields)};
        uint64_t length_class = bytes_number(fields);
        uint32_t node = image_stack(image, bytes_number(fields), fields);
        uint64_t time = bytes_number(fields), count = bytes_number(fields);
        struct period period = read_period(fields);
        if (length_class >= LENGTH_CLASSES)
            bytes_fail(fields);
        if (fields->failed)
            return;
        row.length_class = (uint32_t)length_class;
        uint32_t gap =
            id_map_intern(&ids->gaps, id_pair(row.site, row.length_class), ids->gaps.count);
        uint32_t id = id_map_intern(&ids->rows, id_pair(gap, node), data->gap_count);
        if (id == data->gap_count) {
            row.node = node == NO_ID
                           ? NO_ID
                           : openmp_tidy_stack(image->profile, node, ACTIVITY_WORKING, true);
            array_append(data->gaps, data->gap_count, row);
        }
        data->gaps[id].whole_time += time;
        data->gaps[id].whole_count += count;
        if (node != NO_ID && image_keeps(image, period)) {
            data->gaps[id].time += time;
            data->gaps[id].count += count;
        }
    }
}

static void read_wait_record(struct image *image, unsigned type, struct byte_reader *fields)
{
    if (image->profile->wishes.skips_waits)
        return;
    if (type == RECORD_OPERATIONS)
        read_operations(image, fields);
    if (type != RECORD_GAPS)
        return;
    if (!image->family_state[FAMILY])
        image->family_state[FAMILY] = g_new0(struct gap_ids, 1);
    read_gaps(image, image->family_state[FAMILY], fields);
}

static void finish_waits(struct image *image)
{
    struct gap_ids *ids = image->family_state[FAMILY];
    if (!ids)
        return;
    id_map_deinit(&ids->gaps);
    id_map_deinit(&ids->rows);
    g_free(ids);
}

const struct family_loader wait_loader = {.read = read_wait_record, .finish = finish_waits};
