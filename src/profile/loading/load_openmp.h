/* Loads what the OpenMP hooks measured, and keeps it with the profile. Times are nanoseconds. */
#pragma once

#include "profile/loading/image.h"
#include "recording/openmp_records.h"

/* What a site adds up over all instances. Waits and overhead are means over the team. */
struct openmp_amounts {
    uint64_t count; /* Instances of a region or barrier; calls of anything else. */
    uint64_t wait;
    uint64_t overhead;
    /* Only for OPENMP_FORK: */
    uint64_t elapsed;
    uint64_t threads;     /* Of the largest team. */
    uint64_t outer_width; /* The most threads in the teams around it; 0 if it was never nested. */
};

struct openmp_site {
    uint32_t process;
    uint32_t region; /* The location of the body's entry; if that is unknown, of the fork. */
    uint32_t node;   /* The same, with the calls that led there. */
    uint32_t call;   /* A location, or NO_ID. */
    enum openmp_site_kind kind;
    struct openmp_amounts amounts;
};

struct openmp_process {
    uint32_t process;
    uint32_t forker; /* The first thread that forked. */
    uint64_t elapsed;
    uint64_t parallel;
    uint32_t most_working;
    uint64_t *time_with; /* In regions, with 1 to `most_working` threads at work, from index 0. */
};

/* How long a stack ran in a region before its barriers. Several may have the same site and node. */
struct openmp_lateness {
    uint32_t site; /* One of the region's. */
    uint32_t node;
    uint64_t last_time; /* In the thread that came last. */
    uint64_t mean_time; /* In the team's mean. */
    uint64_t variance;  /* Of their difference, in square microseconds. */
};

struct openmp_data {
    struct openmp_site *sites;
    struct openmp_process *processes;
    struct openmp_lateness *lateness;
    uint32_t site_count, process_count, lateness_count;
    bool has_untimed_regions;
    bool lacks_contexts; /* An older sonde recorded it. */
};

extern const struct family_loader openmp_loader;

/* NULL if there is none. */
const struct openmp_data *profile_openmp(const struct profile *profile);
/* Makes it if there is none. */
struct openmp_data *profile_edit_openmp(struct profile *profile);

/* The location for the `region` of a sample; NO_ID for none. */
uint32_t image_region(struct image *image, uint64_t region, struct byte_reader *fields);

/* The function id that stands for the region at `location`, once the profile is symbolized. */
static inline uint32_t region_function(const struct profile *profile, uint32_t location)
{
    return profile->locations[profile_outermost(profile, location)].function;
}
