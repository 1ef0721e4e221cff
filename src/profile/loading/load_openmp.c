#include "profile/loading/load_openmp.h"

#include "profile/loading/load_periods.h"
#include "profile/loading/load_samples.h"
#include "profile/loading/openmp_stacks.h"
#include "support/array.h"

#define ATTACHMENT "openmp"

enum {
    MOST_THREADS = 1 << 16
};

struct openmp_state {
    struct id_map calls; /* Numbers each pair of region and call. */
    struct id_map sites;
    struct id_map lateness;        /* By site and node. */
    struct byte_reader open_waits; /* The fields of the latest record. */
    struct openmp_site ignored;
};

static void destroy_data(void *argument)
{
    struct openmp_data *data = argument;
    for (uint32_t index = 0; index < data->process_count; index++)
        g_free(data->processes[index].time_with);
    g_free(data->processes);
    g_free(data->sites);
    g_free(data->lateness);
    g_free(data);
}

const struct openmp_data *profile_openmp(const struct profile *profile)
{
    return profile_attachment(profile, ATTACHMENT);
}

struct openmp_data *profile_edit_openmp(struct profile *profile)
{
    if (!profile_openmp(profile))
        profile_attach(profile, ATTACHMENT, g_new0(struct openmp_data, 1), destroy_data);
    return profile_attachment(profile, ATTACHMENT);
}

static struct openmp_state *state_of(struct image *image)
{
    void **state = &image->family_state[RECORD_FAMILY_OPENMP / RECORD_FAMILY_SIZE];
    return *state = *state ?: g_new0(struct openmp_state, 1);
}

uint32_t image_region(struct image *image, uint64_t region, struct byte_reader *fields)
{
    uint32_t node = image_stack(image, region, fields);
    return node == NO_ID ? NO_ID : image->profile->nodes[node].location;
}

/* A site that is damaged or of an unknown kind belongs to nothing. */
static struct openmp_site *find_site(struct image *image, uint64_t region_stack,
                                     uint64_t call_stack, uint64_t kind, struct byte_reader *fields)
{
    struct openmp_state *state = state_of(image);
    uint32_t node = image_stack(image, region_stack, fields);
    uint32_t call = image_region(image, call_stack, fields);
    if (node == NO_ID)
        bytes_fail(fields);
    if (fields->failed || kind >= OPENMP_SITE_KIND_COUNT)
        return &state->ignored;

    struct profile *profile = image->profile;
    struct openmp_data *data = profile_edit_openmp(profile);
    uint32_t pair =
        id_map_intern(&state->calls, id_pair(region_stack, call_stack), state->calls.count);
    uint32_t index = id_map_intern(&state->sites, id_pair(pair, kind), data->site_count);
    if (index == data->site_count) {
        struct openmp_site site = {.process = image->process,
                                   .region = profile->nodes[node].location,
                                   .kind = (enum openmp_site_kind)kind};
        site.node = openmp_tidy_stack(profile, node, ACTIVITY_WORKING, true);
        /* A body that ends in a call jumps to the runtime, and leaves no trace of the call. */
        site.call = call == NO_ID || is_in_openmp_runtime(profile, call) ? NO_ID : call;
        array_append(data->sites, data->site_count, site);
    }
    return &data->sites[index];
}

static struct openmp_site *read_site_name(struct image *image, struct byte_reader *fields)
{
    uint64_t region = bytes_number(fields), call = bytes_number(fields);
    return find_site(image, region, call, bytes_number(fields), fields);
}

/* It holds totals so far. */
static void read_old_site(struct image *image, struct byte_reader *fields)
{
    struct openmp_site *site = read_site_name(image, fields);
    struct openmp_amounts amounts;
    amounts.count = bytes_number(fields);
    amounts.wait = bytes_number(fields);
    amounts.overhead = bytes_number(fields);
    amounts.elapsed = bytes_number(fields);
    amounts.threads = bytes_number(fields);
    amounts.outer_width = bytes_number(fields);
    if (!fields->failed)
        site->amounts = amounts;
    profile_edit_openmp(image->profile)->lacks_contexts = true;
}

static void read_team(struct image *image, struct byte_reader *fields)
{
    struct openmp_amounts *amounts = &read_site_name(image, fields)->amounts;
    uint64_t threads = bytes_number(fields), outer_width = bytes_number(fields);
    amounts->threads = MAX(amounts->threads, threads);
    amounts->outer_width = MAX(amounts->outer_width, outer_width);
}

static bool keeps_row(struct image *image, struct byte_reader *fields)
{
    struct period period = read_period(fields);
    return !fields->failed && image_keeps(image, period);
}

static void read_waits(struct image *image, struct byte_reader *fields)
{
    struct openmp_amounts *amounts = &read_site_name(image, fields)->amounts;
    uint64_t wait = bytes_number(fields), overhead = bytes_number(fields);
    uint64_t count = bytes_number(fields);
    if (!keeps_row(image, fields))
        return;
    amounts->wait += wait;
    amounts->overhead += overhead;
    amounts->count += count;
}

static void read_elapsed(struct image *image, struct byte_reader *fields)
{
    struct openmp_amounts *amounts = &read_site_name(image, fields)->amounts;
    uint64_t elapsed = bytes_number(fields);
    amounts->elapsed += keeps_row(image, fields) ? elapsed : 0;
}

static void read_lateness(struct image *image, struct byte_reader *fields)
{
    const struct openmp_site *site =
        find_site(image, bytes_number(fields), NO_STACK, OPENMP_FORK, fields);
    uint32_t node = image_stack(image, bytes_number(fields), fields);
    uint64_t last_time = bytes_number(fields), mean_time = bytes_number(fields);
    uint64_t variance = bytes_number(fields);
    if (!keeps_row(image, fields) || node == NO_ID)
        return;
    struct openmp_data *data = profile_edit_openmp(image->profile);
    struct openmp_lateness fresh = {
        .site = (uint32_t)(site - data->sites),
        .node = openmp_tidy_stack(image->profile, node, ACTIVITY_WORKING, true)};
    uint32_t id = id_map_intern(&state_of(image)->lateness, id_pair(fresh.site, fresh.node),
                                data->lateness_count);
    if (id == data->lateness_count)
        array_append(data->lateness, data->lateness_count, fresh);
    data->lateness[id].last_time += last_time;
    data->lateness[id].mean_time += mean_time;
    data->lateness[id].variance += variance;
}

static void add_open_waits(struct image *image, struct byte_reader *fields)
{
    bool is_kept = bytes_left(fields) > 0 && keeps_row(image, fields);
    while (is_kept && bytes_left(fields) > 0) {
        struct openmp_amounts *amounts = &read_site_name(image, fields)->amounts;
        amounts->wait += bytes_number(fields);
    }
}

/* NULL if the image has none yet. */
static struct openmp_process *process_of(const struct image *image)
{
    const struct openmp_data *data = profile_openmp(image->profile);
    struct openmp_process *last =
        data && data->process_count ? &data->processes[data->process_count - 1] : NULL;
    return last && last->process == image->process ? last : NULL;
}

/* NULL if the fields are damaged. */
static struct openmp_process *read_forker(struct image *image, struct byte_reader *fields)
{
    struct openmp_process fresh = {.process = image->process};
    fresh.forker = image_thread(image, bytes_number(fields), 0, fields);
    struct openmp_data *data = profile_edit_openmp(image->profile);
    if (!fields->failed && !process_of(image))
        array_append(data->processes, data->process_count, fresh);
    return fields->failed ? NULL : process_of(image);
}

/* It holds totals so far. */
static void read_old_process(struct image *image, struct byte_reader *fields)
{
    struct openmp_process *process = read_forker(image, fields);
    if (!process)
        return;
    process->elapsed = bytes_number(fields);
    process->parallel = bytes_number(fields);
    process->most_working = 0;
    for (uint64_t left = bytes_number(fields); left > 0 && !fields->failed; left--)
        array_append(process->time_with, process->most_working, bytes_number(fields));
}

static void read_threads(struct image *image, struct byte_reader *fields)
{
    struct openmp_process *process = read_forker(image, fields);
    if (process)
        process->elapsed = bytes_number(fields);
    while (process && bytes_left(fields) > 0) {
        uint64_t working = bytes_number(fields), time = bytes_number(fields);
        if (working > MOST_THREADS)
            bytes_fail(fields);
        bool is_kept = keeps_row(image, fields);
        while (!fields->failed && process->most_working < working)
            array_append(process->time_with, process->most_working, 0);
        if (is_kept)
            *(working ? &process->time_with[working - 1] : &process->parallel) += time;
    }
}

static void read_rows(struct image *image, struct byte_reader *fields,
                      void (*read_row)(struct image *image, struct byte_reader *fields))
{
    while (bytes_left(fields) > 0)
        read_row(image, fields);
}

static void read_openmp_record(struct image *image, unsigned type, struct byte_reader *fields)
{
    if (type == RECORD_OPENMP_SITE)
        read_old_site(image, fields);
    else if (type == RECORD_OPENMP_PROCESS)
        read_old_process(image, fields);
    else if (type == RECORD_OPENMP_UNTIMED)
        profile_edit_openmp(image->profile)->has_untimed_regions = true;
    else if (type == RECORD_OPENMP_TEAMS)
        read_rows(image, fields, read_team);
    else if (type == RECORD_OPENMP_WAITS)
        read_rows(image, fields, read_waits);
    else if (type == RECORD_OPENMP_ELAPSED)
        read_rows(image, fields, read_elapsed);
    else if (type == RECORD_OPENMP_LATENESS)
        read_rows(image, fields, read_lateness);
    else if (type == RECORD_OPENMP_OPEN_WAITS)
        state_of(image)->open_waits = *fields;
    else if (type == RECORD_OPENMP_THREADS)
        read_threads(image, fields);
}

static void add_if_kept(void *image, struct period period, uint64_t elapsed)
{
    process_of(image)->elapsed += image_keeps(image, period) ? elapsed : 0;
}

static void finish_openmp(struct image *image)
{
    struct openmp_state *state = state_of(image);
    add_open_waits(image, &state->open_waits);
    struct openmp_process *process = process_of(image);
    if (process && profile_is_cut(image->profile)) {
        uint64_t whole = process->elapsed;
        process->elapsed = 0;
        image_visit_periods(image, 0, whole, add_if_kept, image);
    }
    id_map_deinit(&state->calls);
    id_map_deinit(&state->sites);
    id_map_deinit(&state->lateness);
    g_free(state);
}

const struct family_loader openmp_loader = {.read = read_openmp_record, .finish = finish_openmp};
