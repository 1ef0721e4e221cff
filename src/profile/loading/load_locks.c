#include "profile/loading/load_locks.h"

#include "profile/loading/load_samples.h"
#include "profile/loading/openmp_stacks.h"
#include "profile/naming/variables.h"
#include "support/array.h"

#define ATTACHMENT "locks"

enum {
    FAMILY = RECORD_FAMILY_LOCKS / RECORD_FAMILY_SIZE
};

static void destroy_data(void *data)
{
    g_free(((struct lock_data *)data)->waits);
    g_free(data);
}

const struct lock_data *profile_locks(const struct profile *profile)
{
    return profile_attachment(profile, ATTACHMENT);
}

static uint32_t read_stack(struct image *image, struct byte_reader *fields)
{
    uint32_t node = image_stack(image, bytes_number(fields), fields);
    return node == NO_ID ? NO_ID : openmp_tidy_stack(image->profile, node, ACTIVITY_WORKING, true);
}

static void read_waits(struct image *image, struct lock_data *data, bool are_open,
                       struct byte_reader *fields)
{
    struct profile *profile = image->profile;
    while (bytes_left(fields) > 0) {
        uint64_t thread = bytes_number(fields), access = bytes_number(fields);
        struct lock_wait wait = {.access = (enum lock_access)access,
                                 .module = MARKER_MODULE,
                                 .is_open = are_open,
                                 .is_merged = thread == 0};
        uint32_t lock = image_stack(image, bytes_number(fields), fields);
        wait.waiter = read_stack(image, fields);
        wait.taker = image_stack(image, bytes_number(fields), fields);
        wait.release = read_stack(image, fields);
        wait.time = bytes_number(fields);
        wait.count = bytes_number(fields);
        struct period period = read_period(fields);
        if (access >= LOCK_ACCESS_COUNT)
            bytes_fail(fields);
        wait.thread = image_thread_during(image, MAX(thread, 1) - 1, period, fields);
        if (fields->failed)
            return;
        if (lock != NO_ID) {
            wait.module = profile->locations[profile->nodes[lock].location].module;
            wait.address = profile->locations[profile->nodes[lock].location].address;
        }
        if (wait.module != MARKER_MODULE)
            profile_want_variables(profile, wait.module);
        if (wait.thread != NO_ID)
            array_append(data->waits, data->wait_count, wait);
    }
}

/* The image's state is the last list of open waits, which replaces the earlier ones. */
static void read_lock_record(struct image *image, unsigned type, struct byte_reader *fields)
{
    if (!profile_locks(image->profile))
        profile_attach(image->profile, ATTACHMENT, g_new0(struct lock_data, 1), destroy_data);
    if (type == RECORD_LOCK_WAITS) {
        read_waits(image, profile_attachment(image->profile, ATTACHMENT), false, fields);
    } else if (type == RECORD_OPEN_LOCK_WAITS) {
        g_clear_pointer(&image->family_state[FAMILY], destroy_data);
        read_waits(image, image->family_state[FAMILY] = g_new0(struct lock_data, 1), true, fields);
    }
}

static void finish_locks(struct image *image)
{
    struct lock_data *data = profile_attachment(image->profile, ATTACHMENT);
    const struct lock_data *open = image->family_state[FAMILY];
    for (uint32_t index = 0; open && index < open->wait_count; index++)
        array_append(data->waits, data->wait_count, open->waits[index]);
    g_clear_pointer(&image->family_state[FAMILY], destroy_data);
}

const struct family_loader lock_loader = {.read = read_lock_record, .finish = finish_locks};
