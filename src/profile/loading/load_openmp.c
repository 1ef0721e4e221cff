#include "profile/loading/load_openmp.h"

#include "profile/loading/load_samples.h"
#include "profile/loading/openmp_stacks.h"
#include "support/array.h"

#define ATTACHMENT "openmp"

/* Records hold totals, so a later one replaces an earlier one of the same image. */
struct openmp_state {
    struct id_map calls; /* Numbers each pair of region and call. */
    struct id_map sites;
};

static void destroy_data(void *argument)
{
    struct openmp_data *data = argument;
    for (uint32_t index = 0; index < data->process_count; index++)
        g_free(data->processes[index].time_with);
    g_free(data->processes);
    g_free(data->sites);
    g_free(data);
}

const struct openmp_data *profile_openmp(const struct profile *profile)
{
    return profile_attachment(profile, ATTACHMENT);
}

static struct openmp_data *data_of(struct profile *profile)
{
    if (!profile_openmp(profile))
        profile_attach(profile, ATTACHMENT, g_new0(struct openmp_data, 1), destroy_data);
    return profile_attachment(profile, ATTACHMENT);
}

static struct openmp_state **state_of(struct image *image)
{
    return (struct openmp_state **)&image->family_state[RECORD_FAMILY_OPENMP / RECORD_FAMILY_SIZE];
}

uint32_t image_region(struct image *image, uint64_t region, struct byte_reader *fields)
{
    uint32_t node = image_stack(image, region, fields);
    return node == NO_ID ? NO_ID : image->profile->nodes[node].location;
}

static void read_site(struct image *image, struct byte_reader *fields)
{
    struct openmp_site site = {.process = image->process};
    uint64_t region_stack = bytes_number(fields);
    uint64_t call_stack = bytes_number(fields);
    site.region = image_region(image, region_stack, fields);
    site.call = image_region(image, call_stack, fields);
    uint64_t kind = bytes_number(fields);
    site.amounts.count = bytes_number(fields);
    site.amounts.wait = bytes_number(fields);
    site.amounts.overhead = bytes_number(fields);
    site.amounts.elapsed = bytes_number(fields);
    site.amounts.threads = bytes_number(fields);
    site.amounts.outer_width = bytes_number(fields);
    if (site.region == NO_ID)
        bytes_fail(fields);
    if (fields->failed || kind >= OPENMP_SITE_KIND_COUNT)
        return;
    site.kind = (enum openmp_site_kind)kind;

    if (!*state_of(image))
        *state_of(image) = g_new0(struct openmp_state, 1);
    struct openmp_state *state = *state_of(image);
    struct openmp_data *data = data_of(image->profile);
    uint32_t node = image_stack(image, region_stack, fields);
    site.node = openmp_tidy_stack(image->profile, node, ACTIVITY_WORKING, true);
    data->lacks_contexts |= image->profile->nodes[node].parent == NO_ID;
    uint32_t call =
        id_map_intern(&state->calls, id_pair(region_stack, call_stack), state->calls.count);
    uint32_t index = id_map_intern(&state->sites, id_pair(call, site.kind), data->site_count);
    /* A body that ends in a call jumps to the runtime, and leaves no trace of the call. */
    if (site.call != NO_ID && is_in_openmp_runtime(image->profile, site.call))
        site.call = NO_ID;
    if (index == data->site_count)
        array_append(data->sites, data->site_count, site);
    data->sites[index] = site;
}

static void read_process(struct image *image, struct byte_reader *fields)
{
    struct openmp_process process = {.process = image->process};
    process.forker = image_thread(image, bytes_number(fields), 0, fields);
    process.elapsed = bytes_number(fields);
    process.parallel = bytes_number(fields);
    for (uint64_t left = bytes_number(fields); left > 0 && !fields->failed; left--)
        array_append(process.time_with, process.most_working, bytes_number(fields));
    if (fields->failed) {
        g_free(process.time_with);
        return;
    }
    struct openmp_data *data = data_of(image->profile);
    struct openmp_process *last =
        data->process_count ? &data->processes[data->process_count - 1] : NULL;
    if (last && last->process == image->process) {
        g_free(last->time_with);
        *last = process;
    } else {
        array_append(data->processes, data->process_count, process);
    }
}

static void read_openmp_record(struct image *image, unsigned type, struct byte_reader *fields)
{
    if (type == RECORD_OPENMP_SITE)
        read_site(image, fields);
    else if (type == RECORD_OPENMP_PROCESS)
        read_process(image, fields);
    else if (type == RECORD_OPENMP_UNTIMED)
        data_of(image->profile)->has_untimed_regions = true;
}

static void finish_openmp(struct image *image)
{
    struct openmp_state *state = *state_of(image);
    if (!state)
        return;
    id_map_deinit(&state->calls);
    id_map_deinit(&state->sites);
    g_free(state);
}

const struct family_loader openmp_loader = {.read = read_openmp_record, .finish = finish_openmp};
