/* The part of a counted profile that MPI and the OpenMP runtime executed rather than the program.
 * Both wait by spinning, so that part differs from run to run and says little about the code. */
#pragma once

#include "analysis/view/view.h"

/* All inside calls of MPI functions, whichever library runs it; for OpenMP, the runtime's own code,
 * since the regions that it calls are the program's. */
struct runtime_cost {
    uint64_t mpi;
    uint64_t openmp;
};

/* By thread id; zero for threads out of view, and for all in a sampled view. */
struct runtime_cost *runtime_costs_by_thread(const struct view *view);

struct runtime_cost runtime_cost_total(const struct view *view);

/* The call by which the program entered MPI on its way to a frame. */
struct mpi_entry {
    const char *call; /* Its C name, as an interned GLib string; NULL outside MPI. */
    uint32_t frame;
};

/* NULL unless the view is a tree of counts, of a program with an MPI library. */
struct mpi_entry *mpi_entries_by_frame(const struct view *view);

/* By frame, under either engine: whether it is at or below one of an MPI library. */
bool *frames_in_mpi(const struct view *view);
