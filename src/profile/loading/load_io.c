#include "profile/loading/load_io.h"

#include "profile/loading/load_memory.h"
#include "profile/loading/load_samples.h"
#include "profile/loading/openmp_stacks.h"
#include "support/array.h"

#define ATTACHMENT "io"

enum {
    FAMILY = RECORD_FAMILY_IO / RECORD_FAMILY_SIZE
};

static const struct metric_record metric_kinds[IO_METRIC_COUNT] = {
    [IO_BYTES_READ] = {"bytes_read", UNIT_BYTES},
    [IO_BYTES_WRITTEN] = {"bytes_written", UNIT_BYTES},
    [IO_CALLS] = {"io_calls", "calls"},
    [IO_TIME] = {"io_time", UNIT_SECONDS},
};

struct io_image {
    struct id_map groups, members;
    struct id_map kinds, places, rows; /* They join the rows of different periods. */
    uint32_t first_call;
};

bool is_io_metric(const char *name)
{
    for (int metric = 0; metric < IO_METRIC_COUNT; metric++) {
        if (g_strcmp0(name, metric_kinds[metric].name) == 0)
            return true;
    }
    return false;
}

static void destroy_data(void *pointer)
{
    struct io_data *data = pointer;
    g_free(data->groups);
    g_free(data->members);
    g_free(data->calls);
    g_free(data);
}

const struct io_data *profile_io(const struct profile *profile)
{
    return profile_attachment(profile, ATTACHMENT);
}

static struct io_data *data_of(struct profile *profile)
{
    if (!profile_io(profile)) {
        struct io_data *data = g_new0(struct io_data, 1);
        array_append(data->groups, data->group_count,
                     (struct io_group){.path = "[other files]", .has_more = true});
        profile_attach(profile, ATTACHMENT, data, destroy_data);
    }
    return profile_attachment(profile, ATTACHMENT);
}

static void read_group(struct image *image, struct io_image *state, struct byte_reader *fields)
{
    struct io_data *data = data_of(image->profile);
    uint64_t id = bytes_number(fields);
    struct io_group group = {.path = profile_span_text(image->profile, bytes_span(fields))};
    group.differing = bytes_number(fields);
    group.has_more = bytes_number(fields) != 0;
    if (!group.path || id == OTHER_FILES)
        bytes_fail(fields);
    if (fields->failed)
        return;
    uint32_t index = id_map_intern(&state->groups, id, data->group_count);
    if (index == data->group_count)
        array_append(data->groups, data->group_count, group);
    data->groups[index] = group;
}

static void read_members(struct io_data *data, struct io_image *state, struct byte_reader *fields)
{
    while (bytes_left(fields) > 0) {
        struct io_member member = {.group = id_map_find(&state->groups, bytes_number(fields))};
        member.hash = bytes_number(fields);
        member.size = bytes_number(fields);
        if (member.group == NO_ID)
            bytes_fail(fields);
        if (fields->failed)
            return;
        uint32_t index = id_map_intern(&state->members, member.hash, data->member_count);
        if (index == data->member_count)
            array_append(data->members, data->member_count, member);
        data->members[index] = member;
    }
}

static void add_calls(struct io_data *data, struct io_image *state, struct io_calls calls)
{
    uint32_t kind = id_map_intern(
        &state->kinds, id_pair(calls.group, calls.operation * SIZE_CLASS_COUNT + calls.size_class),
        state->kinds.count);
    uint32_t place =
        id_map_intern(&state->places, id_pair(calls.thread, calls.node), state->places.count);
    uint32_t row = id_map_intern(&state->rows, id_pair(kind, place), data->call_count);
    if (row == data->call_count) {
        array_append(data->calls, data->call_count, calls);
        return;
    }
    data->calls[row].time += calls.time;
    data->calls[row].count += calls.count;
    data->calls[row].bytes += calls.bytes;
}

static void read_calls(struct image *image, struct io_image *state, struct byte_reader *fields)
{
    struct profile *profile = image->profile;
    while (bytes_left(fields) > 0) {
        uint64_t thread = bytes_number(fields);
        struct io_calls calls = {.node = image_stack(image, bytes_number(fields), fields)};
        uint64_t group = bytes_number(fields), operation = bytes_number(fields),
                 size_class = bytes_number(fields);
        bytes_number(fields);
        calls.time = bytes_number(fields);
        calls.count = bytes_number(fields);
        calls.bytes = bytes_number(fields);
        calls.group = group == OTHER_FILES ? OTHER_FILES : id_map_find(&state->groups, group);
        if (calls.group == NO_ID || operation >= IO_OPERATION_COUNT ||
            size_class >= SIZE_CLASS_COUNT)
            bytes_fail(fields);
        calls.thread = image_thread_during(image, MAX(thread, 1) - 1, read_period(fields), fields);
        if (fields->failed)
            return;
        if (calls.thread == NO_ID)
            continue;
        calls.operation = (enum io_operation)operation;
        calls.size_class = (unsigned)size_class;
        calls.node = calls.node == NO_ID
                         ? profile_intern_node(
                               profile, NO_ID,
                               profile_intern_address(profile, MARKER_MODULE, MARKER_UNKNOWN_CODE))
                         : openmp_tidy_stack(profile, calls.node, ACTIVITY_WORKING, true);
        data_of(profile)->has_unplaced |= thread == 0;
        add_calls(data_of(profile), state, calls);
    }
}

static void read_io_record(struct image *image, unsigned type, struct byte_reader *fields)
{
    struct io_image *state = image->family_state[FAMILY];
    if (!state) {
        state = image->family_state[FAMILY] = g_new0(struct io_image, 1);
        state->first_call = data_of(image->profile)->call_count;
    }
    if (type == RECORD_IO_FILE)
        read_group(image, state, fields);
    else if (type == RECORD_IO_MEMBERS)
        read_members(data_of(image->profile), state, fields);
    else if (type == RECORD_IO_CALLS)
        read_calls(image, state, fields);
}

static void add_costs(struct profile *profile, const struct io_calls *first,
                      const struct io_calls *end)
{
    uint32_t metrics[IO_METRIC_COUNT];
    for (int index = 0; index < IO_METRIC_COUNT; index++) {
        metrics[index] =
            profile_intern_metric(profile, metric_kinds[index].name, metric_kinds[index].unit);
        if (metrics[index] == NO_ID)
            return;
        profile->metrics[metrics[index]].kind = METRIC_COUNTED;
    }
    struct costs *costs = &profile->stack_costs;
    for (const struct io_calls *calls = first; calls < end; calls++) {
        size_t row = costs_add_row(costs, calls->node, calls->thread, 0);
        costs_add(costs, row,
                  metrics[calls->operation == IO_READ ? IO_BYTES_READ : IO_BYTES_WRITTEN],
                  calls->bytes);
        costs_add(costs, row, metrics[IO_CALLS], calls->count);
        costs_add(costs, row, metrics[IO_TIME], calls->time);
    }
}

static void finish_io(struct image *image)
{
    struct io_image *state = image->family_state[FAMILY];
    if (!state)
        return;
    const struct io_data *data = profile_io(image->profile);
    if (profile_is_sampled(image->profile))
        add_costs(image->profile, data->calls + state->first_call, data->calls + data->call_count);
    id_map_deinit(&state->groups);
    id_map_deinit(&state->members);
    id_map_deinit(&state->kinds);
    id_map_deinit(&state->places);
    id_map_deinit(&state->rows);
    g_free(state);
}

const struct family_loader io_loader = {.read = read_io_record, .finish = finish_io};
