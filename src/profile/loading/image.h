/* The state of loading one image: the records from one RECORD_IMAGE to the next.
 * It turns the image's own ids into the profile's, for the loaders of each record family.
 * An id that was never defined fails the reader, which makes the record a damaged one. */
#pragma once

#include "profile/profile.h"
#include "recording/period_records.h"

struct image {
    struct profile *profile;
    uint32_t process;
    uint32_t metrics[METRIC_LIMIT]; /* The profile's id for each value of a cost record. */
    uint32_t metric_count;
    struct id_map modules;
    struct id_map threads;
    uint32_t unknown_code; /* The module for addresses in no file; NO_ID until it is needed. */
    uint64_t progress;     /* As its latest record of progress says. */
    /* Each family's own state, by its first type over RECORD_FAMILY_SIZE. */
    void *family_state[RECORD_FAMILY_COUNT];
};

struct family_loader {
    /* Ignores types that it does not know. Calls bytes_fail on fields that make no sense. */
    void (*read)(struct image *image, unsigned type, struct byte_reader *fields);
    /* Called at the image's end, in falling order of family, to add what is left and free the
     * state. May be NULL. */
    void (*finish)(struct image *image);
};

extern const struct family_loader core_loader;

/* Starts an image from the fields of its RECORD_IMAGE. */
void image_init(struct image *image, struct profile *profile, struct byte_reader *fields);
void image_deinit(struct image *image);

/* Returns NO_ID, after failing `fields`, for an id that the image has not defined. */
uint32_t image_module(const struct image *image, uint64_t id, struct byte_reader *fields);
/* Makes a sampled address in no file generated code if a map may name it, and else "[unknown]". */
void image_place_unknown_code(struct image *image, uint32_t *module, uint64_t *address);
/* The profile's thread for the image's thread `id` during `part`, which is 0 without parts. */
uint32_t image_thread(struct image *image, uint64_t id, uint32_t part, struct byte_reader *fields);

/* Whether the profile's cut keeps what happened in a period. */
bool image_keeps(struct image *image, struct period period);
/* The profile's thread that gets the costs of thread `id` in a period, or NO_ID if none does. */
uint32_t image_thread_during(struct image *image, uint64_t id, struct period period,
                             struct byte_reader *fields);
/* The same for a thread's field in a record of counts, which holds its phase too. */
uint32_t image_counted_thread(struct image *image, uint64_t field, struct byte_reader *fields);
struct period read_period(struct byte_reader *fields);

/* Reads a count and that many words, and gives them as a command line that a shell would take. */
const char *read_command_line(struct profile *profile, struct byte_reader *fields);
