/* The MPI records of all images, as the profile keeps them. Times are nanoseconds. */
#pragma once

#include "profile/loading/image.h"
#include "profile/loading/load_presence.h"

/* One MPI function, called in one context by one thread. */
struct mpi_cost {
    const char *call;
    enum mpi_kind kind;
    uint32_t location; /* Of the call. */
    uint32_t node;     /* Its whole stack; after fold_mpi_calls, with the MPI function. */
    uint32_t thread;
    bool is_in_region;
    uint64_t calls;
    uint64_t time;
    uint64_t bytes_sent;
    uint64_t bytes_received;
};

/* What one process sent to a world rank, and fetched from it with one-sided calls. */
struct mpi_traffic {
    uint32_t process;
    uint32_t peer;
    uint64_t messages;
    uint64_t bytes;
    uint64_t fetches;
    uint64_t fetched_bytes;
};

/* A process's time between MPI_Init and MPI_Finalize. */
struct mpi_span {
    uint32_t main_thread;
    bool is_finalized;
    uint64_t elapsed;
    /* The main thread's calls: those within the span, the part of them that was inside OpenMP
     * regions, and those that open and close it. */
    uint64_t in_mpi;
    uint64_t in_mpi_in_regions;
    uint64_t in_setup;
};

struct mpi_data {
    const char *library;
    bool lacks_contexts; /* An older sonde kept only the stack of the first call from each place. */
    struct mpi_cost *costs;
    struct mpi_traffic *traffic;
    struct mpi_span *spans;
    struct mpi_presences presences;
    uint32_t cost_count, traffic_count, span_count;
};

/* Whether such a call's time divides into waiting and transfer. */
bool mpi_cost_has_partners(const struct mpi_cost *cost);

extern const struct family_loader mpi_loader;

/* The index into `costs` of one of the image's sites; 0, after failing `fields`, if there is none.
 */
uint32_t image_mpi_cost(const struct image *image, uint64_t site, struct byte_reader *fields);

/* NULL if no image recorded any. */
const struct mpi_data *profile_mpi(const struct profile *profile);
/* Makes it if there is none. */
struct mpi_data *profile_edit_mpi(struct profile *profile);
/* By process; NULL for one that did not call MPI_Init. The caller frees the array. */
const struct mpi_span **profile_mpi_spans(const struct profile *profile);
