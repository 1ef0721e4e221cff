/* What a rank records about its MPI calls. docs/internals/format/mpi.md is the specification. */
#pragma once

#include "recording/records.h"

enum mpi_record {
    RECORD_MPI_LIBRARY = RECORD_FAMILY_MPI,
    RECORD_MPI_SITE,
    RECORD_MPI_COSTS, /* These three are of versions 1 and 2. */
    RECORD_MPI_TRAFFIC,
    RECORD_MPI_SPAN,
    RECORD_MPI_PERIOD_COSTS,
    RECORD_MPI_PERIOD_TRAFFIC,
    RECORD_MPI_PERIOD_SPAN,
    RECORD_MPI_MEMBERSHIP,
    RECORD_MPI_PRESENCE,
};

/* In place of a communicator's identity. */
enum {
    WORLD_COMMUNICATOR = 0,
    UNKNOWN_COMMUNICATOR = 1,
};

/* Whom a call waits for. */
enum partner_kind {
    PARTNER_DESTINATION = 0,
    PARTNER_SOURCE = 1,
    PARTNER_ALL_MEMBERS = 2, /* A collective that none can leave before all have come. */
    PARTNER_SOME_MEMBERS = 3,
};

enum mpi_kind {
    MPI_KIND_OTHER = 0,
    MPI_KIND_SETUP = 1, /* MPI_Init and MPI_Finalize, which lie outside a rank's span. */
    MPI_KIND_POINT_TO_POINT = 2,
    MPI_KIND_COMPLETION = 3, /* Waiting for or testing requests, and probing. */
    MPI_KIND_COLLECTIVE = 4,
    MPI_KIND_ONE_SIDED = 5,
    MPI_KIND_FILE = 6,
    MPI_KIND_COMMUNICATOR = 7,
    MPI_KIND_COUNT,
};
