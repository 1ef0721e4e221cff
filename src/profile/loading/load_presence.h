/* Where the threads of ranks were when they were last recorded, if their process did not end with
 * MPI_Finalize and an exit. Part of load_mpi.c. Times are nanoseconds. */
#pragma once

#include "profile/loading/image.h"
#include "recording/mpi_records.h"

struct mpi_partner {
    enum partner_kind kind;
    uint64_t communicator;
    uint32_t peer; /* In that communicator. NO_ID stands for any, as it does for a tag. */
    uint32_t tag;
};

struct mpi_presence {
    uint32_t thread;
    uint32_t last_sample; /* A node, or NO_ID. */
    uint32_t cost;        /* The site of its call, as an index into mpi_data's costs, or NO_ID. */
    bool is_polling;
    bool has_more_partners;
    uint64_t recorded; /* From the process's start. */
    uint64_t lasted;   /* By then. */
    uint32_t first_partner, partner_count;
};

struct mpi_membership {
    uint64_t communicator;
    uint32_t process;
    uint32_t rank;
    uint32_t side; /* 1 or 2 in an intercommunicator, and else 0. */
};

struct mpi_presences {
    struct mpi_presence *threads;
    struct mpi_partner *partners;
    struct mpi_membership *memberships; /* Of all processes. They may repeat. */
    uint32_t thread_count, partner_count, membership_count;
};

void read_membership(const struct image *image, struct mpi_presences *presences,
                     struct byte_reader *fields);
/* For the image's last record. */
void read_presence(struct image *image, struct mpi_presences *presences,
                   struct byte_reader *fields);
void mpi_presences_deinit(struct mpi_presences *presences);
