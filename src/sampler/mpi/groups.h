/* The processes behind a communicator, window or file, asked of the library once and without
 * messages. Only handles that a successful call has just used may be passed. */
#pragma once

#include "base/id_map.h"
#include "sampler/mpi/call.h"

struct communicator {
    uint64_t identity; /* The same on all its members; see identities.h. */
    int rank;
    int size;
    int peer_count; /* `size`, or the size of an intercommunicator's other side. */
    bool is_inter;
    bool is_second_side; /* Tells the two groups of an intercommunicator apart. */
};

struct communicator groups_communicator(word communicator);

/* NULL for one that was not seen before. It asks the library nothing, so any handle will do. */
const struct communicator *groups_known(word communicator);

/* After a successful call that makes one of them. */
void groups_note_new(struct mpi_call call);

/* Those of a communicator's topology, in the order of the blocks of a neighbourhood collective.
 * MPI_PROC_NULL stands for one beyond the edge of a grid. */
struct neighbors {
    int source_count, destination_count;
    int *sources, *destinations;
};

/* There are none when memory runs out. */
struct neighbors groups_neighbors(word communicator);

/* The rank in MPI_COMM_WORLD of a peer in a communicator or window; NO_ID for a process of another
 * world. */
uint32_t groups_world_rank(word handle, bool is_window, int rank);

/* Before one of them is freed. */
void groups_forget(word handle);
