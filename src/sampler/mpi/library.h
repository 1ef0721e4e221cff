/* The MPI library that the program uses: its functions, and what differs between the ABIs of
 * Open MPI and of MPICH (which Intel MPI, MVAPICH and Cray MPICH share). */
#pragma once

#include "sampler/mpi/call.h"

struct mpi_abi {
    unsigned handle_size;
    unsigned status_size;
    word status_ignore;
    word in_place;
    int null_process;
    int own_root; /* MPI_ROOT */
    int cartesian;
    int graph;
    uint64_t (*status_bytes)(const void *status);
};

struct mpi_library {
    struct mpi_abi abi;
    word world;
    word no_operation;
    char version[128];

    int (*query_thread)(int *level);
    int (*type_size)(word type, int64_t *size);
    int (*comm_rank)(word communicator, int *rank);
    int (*comm_size)(word communicator, int *size);
    int (*comm_remote_size)(word communicator, int *size);
    int (*comm_test_inter)(word communicator, int *is_inter);
    int (*comm_group)(word communicator, word *group);
    int (*comm_remote_group)(word communicator, word *group);
    int (*win_get_group)(word window, word *group);
    int (*group_size)(word group, int *size);
    int (*group_translate_ranks)(word from, int count, const int *ranks, word to, int *results);
    int (*group_free)(word *group);
    int (*topo_test)(word communicator, int *topology);
    int (*cartdim_get)(word communicator, int *dimensions);
    int (*graph_neighbors_count)(word communicator, int rank, int *count);
    int (*dist_graph_neighbors_count)(word communicator, int *in, int *out, int *is_weighted);
};

extern struct mpi_library mpi;

/* Before MPI_Init. False if the ABI is unknown. */
bool library_identify(void);
/* After it. */
void library_find_handles(void);

static inline word handle_value(word argument)
{
    return mpi.abi.handle_size == sizeof(word) ? argument : (uint32_t)argument;
}

static inline word handle_at(const void *handles, int64_t index)
{
    return mpi.abi.handle_size == sizeof(word) ? ((const word *)handles)[index]
                                               : ((const uint32_t *)handles)[index];
}
