/* Loads an image's misses by the owners of their addresses. A zeroed struct is empty. */
#pragma once

#include "profile/loading/count_costs.h"

/* Counts come before the counters that they name, so they wait until the image's end. */
struct owner_records {
    struct recorded_owner *owners;
    struct owner_record *records;
    uint32_t owner_count, record_count;
    struct id_map ids;
};

/* Keeps `fields`, whose bytes must last until owner_records_finish. */
void owner_records_add(struct owner_records *records, struct image *image, unsigned type,
                       struct byte_reader *fields);

/* Adds to the profile's owner_misses, and frees the records. */
void owner_records_finish(struct owner_records *records, struct profile *profile,
                          struct count_definitions *definitions, struct count_costs *costs);
