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

/* By thread id; zero for threads out of view, and for all in a view with stacks. */
struct runtime_cost *runtime_costs_by_thread(const struct view *view);

struct runtime_cost runtime_cost_total(const struct view *view);

/* By edge id: the C name of the MPI function that the program enters there, as an interned GLib
 * string, or NULL. */
const char **mpi_calls_by_edge(const struct view *view);
