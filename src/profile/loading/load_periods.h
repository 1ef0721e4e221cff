/* Loads the names of phases and how long each period lasted, and applies the profile's cut. */
#pragma once

#include "profile/loading/image.h"

/* How long a process spent in a period that the cut keeps. Several may add up. */
struct period_time {
    uint32_t process;
    const char *phase;
    uint64_t slice; /* As that of a thread. */
    uint64_t elapsed;
    uint64_t entries; /* How often the phase began. */
};

struct periods {
    struct period_time *times;
    uint32_t time_count;
    GPtrArray *phases; /* The names of all, kept or not, in the order in which they came. */
    uint64_t origin;   /* The run's start, from the Unix epoch. */
    uint64_t end;      /* Of the last process, from the run's start. */
    unsigned shift;    /* Of the widest slices. */
    bool lacks_slices; /* Some process does not say when its costs arose. */
};

extern const struct family_loader period_loader;

/* Empty if no image was loaded. */
const struct periods *profile_periods(const struct profile *profile);

/* From the run's start. */
static inline uint64_t profile_window_end(const struct profile *profile)
{
    return MIN(profile->cut.to ?: UINT64_MAX, profile_periods(profile)->end);
}

/* How long after the run's start the image began. */
uint64_t image_offset(struct image *image);

/* A moment, counted from the image's start, as a slice. */
uint64_t image_slice_at(struct image *image, uint64_t elapsed);

bool image_keeps_phase(struct image *image, uint32_t phase);

/* For a family's finish: goes through the image's periods, kept or not, that overlap a stretch of
 * its life, and says how much of the stretch each has. */
void image_visit_periods(struct image *image, uint64_t from, uint64_t to,
                         void (*visit)(void *context, struct period period, uint64_t elapsed),
                         void *context);

/* These come before and after the finish of all families. */
void image_settle_periods(struct image *image);
void image_drop_periods(struct image *image);
