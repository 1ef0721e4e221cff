#include "profile/loading/load_mpi.h"

#include <string.h>

#include "profile/loading/load_samples.h"
#include "profile/loading/openmp_stacks.h"
#include "profile/naming/tail_calls.h"
#include "support/array.h"
#include "support/prefixes.h"

#define ATTACHMENT "mpi"

enum {
    FAMILY = RECORD_FAMILY_MPI / RECORD_FAMILY_SIZE
};

struct mpi_image {
    struct mpi_data *data;
    struct id_map sites;
    struct id_map peers;
    uint32_t span;
    struct byte_reader presence; /* The fields of the latest record. */
};

static void destroy_data(void *pointer)
{
    struct mpi_data *data = pointer;
    g_free(data->costs);
    g_free(data->traffic);
    g_free(data->spans);
    mpi_presences_deinit(&data->presences);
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

struct mpi_data *profile_edit_mpi(struct profile *profile)
{
    if (!profile_mpi(profile))
        profile_attach(profile, ATTACHMENT, g_new0(struct mpi_data, 1), destroy_data);
    return profile_attachment(profile, ATTACHMENT);
}

static struct mpi_image *state_of(struct image *image)
{
    struct mpi_image *state = image->family_state[FAMILY];
    if (!state) {
        state = image->family_state[FAMILY] = g_new0(struct mpi_image, 1);
        state->data = profile_edit_mpi(image->profile);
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
    cost.is_in_region = is_whole && bytes_number(fields);
    data->lacks_contexts |= !is_whole;
    if (node == NO_ID || !is_whole) {
        uint32_t call = node == NO_ID
                            ? profile_intern_address(profile, MARKER_MODULE, MARKER_UNKNOWN_CODE)
                            : profile->nodes[node].location;
        node = profile_intern_node(profile, NO_ID, call);
    }
    cost.location = profile->nodes[node].location;
    note_mpi_site(profile, cost.location, cost.call);
    cost.node = openmp_tidy_stack(profile, node, ACTIVITY_MPI, true);
    array_append(data->costs, data->cost_count, cost);
}

/* Rows by period add up. Older ones hold totals so far, so each replaces the one before. */
struct row {
    uint64_t key;
    uint64_t values[4];
    bool replaces;
    struct period period;
};

/* Returning the row instead would stall on copying it. */
static void read_row(struct row *row, struct byte_reader *fields, bool has_period)
{
    row->key = bytes_number(fields);
    row->replaces = !has_period;
    for (size_t index = 0; index < G_N_ELEMENTS(row->values); index++)
        row->values[index] = bytes_number(fields);
    row->period = has_period ? read_period(fields) : (struct period){0};
}

static void apply_row(const struct row *row, uint64_t *const *sums)
{
    for (size_t index = 0; index < G_N_ELEMENTS(row->values); index++)
        *sums[index] = row->values[index] + (row->replaces ? 0 : *sums[index]);
}

static void read_costs(struct image *image, struct mpi_image *state, struct byte_reader *fields,
                       bool has_period)
{
    while (bytes_left(fields) > 0) {
        struct row row;
        read_row(&row, fields, has_period);
        uint32_t id = image_mpi_cost(image, row.key, fields);
        if (fields->failed)
            return;
        struct mpi_cost *cost = &state->data->costs[id];
        if (image_keeps(image, row.period))
            apply_row(&row, (uint64_t *[]){&cost->calls, &cost->time, &cost->bytes_sent,
                                           &cost->bytes_received});
    }
}

static void read_traffic(struct image *image, struct mpi_image *state, struct byte_reader *fields,
                         bool has_period)
{
    struct mpi_data *data = state->data;
    while (bytes_left(fields) > 0) {
        struct row row;
        read_row(&row, fields, has_period);
        if (row.key >= image->profile->world_size)
            bytes_fail(fields);
        if (fields->failed)
            return;
        if (!image_keeps(image, row.period))
            continue;
        uint32_t id = id_map_intern(&state->peers, row.key, data->traffic_count);
        if (id == data->traffic_count)
            array_append(
                data->traffic, data->traffic_count,
                (struct mpi_traffic){.process = image->process, .peer = (uint32_t)row.key});
        struct mpi_traffic *traffic = &data->traffic[id];
        apply_row(&row, (uint64_t *[]){&traffic->messages, &traffic->bytes, &traffic->fetches,
                                       &traffic->fetched_bytes});
    }
}

static void read_old_span(struct mpi_span *span, struct byte_reader *fields)
{
    struct mpi_span read = *span;
    read.elapsed = bytes_number(fields);
    read.is_finalized = bytes_number(fields) != 0;
    read.in_mpi_in_regions = bytes_left(fields) > 0 ? bytes_number(fields) : 0;
    if (!fields->failed)
        *span = read;
}

static void read_span(struct image *image, struct mpi_span *span, struct byte_reader *fields)
{
    span->is_finalized = bytes_number(fields) != 0;
    while (bytes_left(fields) > 0) {
        uint64_t elapsed = bytes_number(fields);
        struct period period = read_period(fields);
        span->elapsed += !fields->failed && image_keeps(image, period) ? elapsed : 0;
    }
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
    case RECORD_MPI_PERIOD_COSTS:
        read_costs(image, state, fields, type == RECORD_MPI_PERIOD_COSTS);
        break;
    case RECORD_MPI_TRAFFIC:
    case RECORD_MPI_PERIOD_TRAFFIC:
        read_traffic(image, state, fields, type == RECORD_MPI_PERIOD_TRAFFIC);
        break;
    case RECORD_MPI_SPAN:
    case RECORD_MPI_PERIOD_SPAN:
        if (state->span == NO_ID)
            bytes_fail(fields);
        else if (type == RECORD_MPI_SPAN)
            read_old_span(&state->data->spans[state->span], fields);
        else
            read_span(image, &state->data->spans[state->span], fields);
        break;
    case RECORD_MPI_MEMBERSHIP:
        read_membership(image, &state->data->presences, fields);
        break;
    case RECORD_MPI_PRESENCE:
        state->presence = *fields;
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
        if (cost->thread != span->main_thread)
            continue;
        *(cost->kind == MPI_KIND_SETUP ? &span->in_setup : &span->in_mpi) += cost->time;
        span->in_mpi_in_regions += cost->is_in_region ? cost->time : 0;
    }
}

static void finish_mpi(struct image *image)
{
    struct mpi_image *state = image->family_state[FAMILY];
    if (!state)
        return;
    if (state->span != NO_ID)
        sum_main_thread(state);
    bool has_finished = state->span != NO_ID && state->data->spans[state->span].is_finalized &&
                        image->profile->processes[image->process].ending == ENDING_EXIT;
    if (!has_finished)
        read_presence(image, &state->data->presences, &state->presence);
    id_map_deinit(&state->sites);
    id_map_deinit(&state->peers);
    g_free(state);
}

const struct family_loader mpi_loader = {.read = read_mpi_record, .finish = finish_mpi};

bool mpi_cost_has_partners(const struct mpi_cost *cost)
{
    /* The collectives of files and windows that the sampler's call table numbers. */
    static const char *const collectives[] = {
        "MPI_File_open",         "MPI_File_set_view",      "MPI_File_read_all",
        "MPI_File_write_all",    "MPI_File_read_at_all",   "MPI_File_write_at_all",
        "MPI_File_read_ordered", "MPI_File_write_ordered", "MPI_Win_create",
        "MPI_Win_allocate",      "MPI_Win_fence",          NULL};
    if (cost->kind == MPI_KIND_FILE || cost->kind == MPI_KIND_ONE_SIDED)
        return has_any_prefix(cost->call, collectives) && !strstr(cost->call, "_begin") &&
               !strstr(cost->call, "_end");
    return cost->kind == MPI_KIND_POINT_TO_POINT || cost->kind == MPI_KIND_COMPLETION ||
           cost->kind == MPI_KIND_COLLECTIVE || cost->kind == MPI_KIND_COMMUNICATOR;
}
