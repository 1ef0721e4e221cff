/* The MPI library that the program uses: its functions, and what differs between the ABIs of
 * Open MPI, of MPICH (which Intel MPI, MVAPICH and Cray MPICH share) and of the MPI 5 standard. */
#pragma once

#include "sampler/mpi/call.h"

struct mpi_abi {
    unsigned handle_size;
    unsigned status_size;
    unsigned status_source; /* Which of its ints; the tag and the error follow. */
    word status_ignore;
    word in_place;
    int null_process;
    int own_root; /* MPI_ROOT */
    int cartesian;
    int graph;
    int thread_multiple;
    int truncated, error_in_status, pending;   /* Classes of errors. */
    word world, no_communicator, no_operation; /* 0 where only the library knows them. */
    uint64_t (*status_bytes)(const void *status);
};

struct mpi_library {
    struct mpi_abi abi;
    word world;   /* 0 before MPI_Init and after MPI_Finalize. */
    word session; /* One that is open, or 0. */
    word no_communicator, no_operation;
    bool allows_threads;          /* Several may be in MPI at once. */
    bool fills_exchange_statuses; /* MPICH leaves those of MPI_Isendrecv as an earlier call had
                                     them. */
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
    int (*group_from_session_pset)(word session, const char *name, word *group);
    int (*group_rank)(word group, int *rank);
    int (*group_size)(word group, int *size);
    int (*group_translate_ranks)(word from, int count, const int *ranks, word to, int *results);
    int (*group_free)(word *group);
    int (*topo_test)(word communicator, int *topology);
    int (*cartdim_get)(word communicator, int *dimensions);
    int (*cart_shift)(word communicator, int dimension, int step, int *below, int *above);
    int (*graph_neighbors)(word communicator, int rank, int count, int *ranks);
    int (*graph_neighbors_count)(word communicator, int rank, int *count);
    int (*dist_graph_neighbors_count)(word communicator, int *in, int *out, int *is_weighted);
    int (*dist_graph_neighbors)(word communicator, int in, int *sources, int *source_weights,
                                int out, int *destinations, int *destination_weights);
    int (*get_elements)(const void *status, word type, int64_t *count);
    int (*error_class)(int code, int *class);
    int (*test_cancelled)(const void *status, int *is_cancelled);
};

extern struct mpi_library mpi;

/* Before MPI_Init. False if the ABI is unknown. */
bool library_identify(void);

/* After MPI has started, and before it ends. `session` points to a handle, or is NULL for MPI_Init
 * and MPI_Finalize. */
void library_note_start(const void *session);
void library_note_end(const void *session);

/* The group of all ranks, for the caller to free; 0 if MPI has not started. */
word library_world_group(void);

/* That of an error code. */
int library_error_class(int code);

static inline word handle_value(word argument)
{
    return mpi.abi.handle_size == sizeof(word) ? argument : (uint32_t)argument;
}

static inline word handle_at(const void *handles, int64_t index)
{
    return mpi.abi.handle_size == sizeof(word) ? ((const word *)handles)[index]
                                               : ((const uint32_t *)handles)[index];
}
