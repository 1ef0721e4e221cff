#include "profile/loading/load_mpi.h"

#include "profile/loading/load_samples.h"
#include "profile/loading/openmp_stacks.h"
#include "support/array.h"

#define ATTACHMENT "mpi"

enum {
    FAMILY = RECORD_FAMILY_MPI / RECORD_FAMILY_SIZE
};

/* Records hold totals so far, so each replaces what an earlier one said of its site or peer. */
struct mpi_image {
    struct mpi_data *data;
    struct id_map sites;
    struct id_map peers;
    uint32_t span;
};

static void destroy_data(void *pointer)
{
    struct mpi_data *data = pointer;
    g_free(data->costs);
    g_free(data->traffic);
    g_free(data->spans);
    g_free(data);
}

const struct mpi_data *profile_mpi(const struct profile *profile)
{
    return profile_attachment(profile, ATTACHMENT);
}

const struct mpi_span **profile_mpi_spans(const struct profile *profile)
{
    const struct mpi_data *mpi = profile_mpi(profile);
    const struct mpi_span **spans = g_new0(const struct mpi_span *, profile->process_count + 1);
    for (uint32_t id = 0; mpi && id < mpi->span_count; id++)
        spans[profile->threads[mpi->spans[id].main_thread].process] = &mpi->spans[id];
    return spans;
}

static struct mpi_image *state_of(struct image *image)
{
    if (!profile_mpi(image->profile))
        profile_attach(image->profile, ATTACHMENT, g_new0(struct mpi_data, 1), destroy_data);
    struct mpi_image *state = image->family_state[FAMILY];
    if (!state) {
        state = image->family_state[FAMILY] = g_new0(struct mpi_image, 1);
        state->data = profile_attachment(image->profile, ATTACHMENT);
        state->span = NO_ID;
    }
    return state;
}

uint32_t image_mpi_cost(const struct image *image, uint64_t site, struct byte_reader *fields)
{
    const struct mpi_image *state = image->family_state[FAMILY];
    uint32_t id = state ? id_map_find(&state->sites, site) : NO_ID;
    if (id == NO_ID)
        bytes_fail(fields);
    return id == NO_ID ? 0 : id;
}

static void read_library(struct image *image, struct mpi_image *state, struct byte_reader *fields)
{
    struct mpi_data *data = state->data;
    const char *library = profile_span_text(image->profile, bytes_span(fields));
    struct mpi_span span = {.main_thread = image_thread(image, bytes_number(fields), 0, fields)};
    if (fields->failed || state->span != NO_ID)
        return;
    if (!data->library)
        data->library = library;
    state->span = array_append(data->spans, data->span_count, span);
}

static void read_site(struct image *image, struct mpi_image *state, struct byte_reader *fields)
{
    struct profile *profile = image->profile;
    struct mpi_data *data = state->data;
    uint64_t id = bytes_number(fields);
    struct mpi_cost cost = {.thread = image_thread(image, bytes_number(fields), 0, fields)};
    uint32_t node = image_stack(image, bytes_number(fields), fields);
    uint64_t kind = bytes_number(fields);
    cost.kind = kind < MPI_KIND_COUNT ? (enum mpi_kind)kind : MPI_KIND_OTHER;
    cost.call = profile_span_text(profile, bytes_span(fields));
    if (!cost.call)
        bytes_fail(fields);
    if (fields->failed || id_map_intern(&state->sites, id, data->cost_count) != data->cost_count)
        return;
    bool is_whole = bytes_left(fields) > 0;
    data->lacks_contexts |= !is_whole;
    if (node == NO_ID || !is_whole) {
        uint32_t call = node == NO_ID
                            ? profile_intern_address(profile, MARKER_MODULE, MARKER_UNKNOWN_CODE)
                            : profile->nodes[node].location;
        node = profile_intern_node(profile, NO_ID, call);
    }
    cost.location = profile->nodes[node].location;
    cost.node = openmp_tidy_stack(profile, node, ACTIVITY_MPI, true);
    array_append(data->costs, data->cost_count, cost);
}

static void read_costs(struct mpi_image *state, struct byte_reader *fields)
{
    while (bytes_left(fields) > 0) {
        uint32_t id = id_map_find(&state->sites, bytes_number(fields));
        if (id == NO_ID) {
            bytes_fail(fields);
            return;
        }
        struct mpi_cost cost = state->data->costs[id];
        cost.calls = bytes_number(fields);
        cost.time = bytes_number(fields);
        cost.bytes_sent = bytes_number(fields);
        cost.bytes_received = bytes_number(fields);
        if (!fields->failed)
            state->data->costs[id] = cost;
    }
}

static void read_traffic(struct image *image, struct mpi_image *state, struct byte_reader *fields)
{
    struct mpi_data *data = state->data;
    while (bytes_left(fields) > 0) {
        uint64_t peer = bytes_number(fields);
        struct mpi_traffic traffic = {.process = image->process, .peer = (uint32_t)peer};
        traffic.messages = bytes_number(fields);
        traffic.bytes = bytes_number(fields);
        traffic.fetches = bytes_number(fields);
        traffic.fetched_bytes = bytes_number(fields);
        if (peer >= image->profile->world_size)
            bytes_fail(fields);
        if (fields->failed)
            return;
        uint32_t id = id_map_intern(&state->peers, peer, data->traffic_count);
        if (id == data->traffic_count)
            array_append(data->traffic, data->traffic_count, traffic);
        else
            data->traffic[id] = traffic;
    }
}

static void read_span(struct mpi_image *state, struct byte_reader *fields)
{
    uint64_t elapsed = bytes_number(fields);
    bool is_finalized = bytes_number(fields) != 0;
    uint64_t in_regions = bytes_left(fields) > 0 ? bytes_number(fields) : 0;
    if (state->span == NO_ID)
        bytes_fail(fields);
    if (fields->failed)
        return;
    state->data->spans[state->span].elapsed = elapsed;
    state->data->spans[state->span].is_finalized = is_finalized;
    state->data->spans[state->span].in_mpi_in_regions = in_regions;
}

static void read_mpi_record(struct image *image, unsigned type, struct byte_reader *fields)
{
    struct mpi_image *state = state_of(image);
    switch (type) {
    case RECORD_MPI_LIBRARY:
        read_library(image, state, fields);
        break;
    case RECORD_MPI_SITE:
        read_site(image, state, fields);
        break;
    case RECORD_MPI_COSTS:
        read_costs(state, fields);
        break;
    case RECORD_MPI_TRAFFIC:
        read_traffic(image, state, fields);
        break;
    case RECORD_MPI_SPAN:
        read_span(state, fields);
        break;
    default:
        break;
    }
}

static void sum_main_thread(const struct mpi_image *state)
{
    const struct mpi_data *data = state->data;
    struct mpi_span *span = &data->spans[state->span];
    for (uint32_t id = data->cost_count - state->sites.count; id < data->cost_count; id++) {
        const struct mpi_cost *cost = &data->costs[id];
        if (cost->thread == span->main_thread)
            *(cost->kind == MPI_KIND_SETUP ? &span->in_setup : &span->in_mpi) += cost->time;
    }
}

static void finish_mpi(struct image *image)
{
    struct mpi_image *state = image->family_state[FAMILY];
    if (!state)
        return;
    if (state->span != NO_ID)
        sum_main_thread(state);
    id_map_deinit(&state->sites);
    id_map_deinit(&state->peers);
    g_free(state);
}

const struct family_loader mpi_loader = {.read = read_mpi_record, .finish = finish_mpi};
