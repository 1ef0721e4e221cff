/* One run of profile_symbolize, and its steps in order. */
#pragma once

#include "profile/naming/saved.h"

/* A call that the profile saw: a stack node under its parent, or an edge. */
struct seen_call {
    uint32_t site;
    uint32_t target;
    uint64_t tally;
};

/* The work on one module, which one thread does. */
struct module_job {
    uint32_t module;
    struct module_symbols *symbols;
    struct wanted_address *wanted; /* Owned by locations. Ends up as those that were not saved. */
    uint32_t wanted_count;
    struct symbol_map *fresh; /* What the binary has to add, or NULL. */
    enum detail *details;     /* By extent of `fresh`. */
    GArray *chunks;           /* The code to save with it. */
};

struct batch {
    struct profile *profile;
    struct symbols_file file; /* Its folder is NULL if nothing is to be saved. */
    struct parallel_work *saving;
    uint32_t location_count; /* Before inlined calls were added. */
    struct seen_call *calls;
    size_t call_count;
    GPtrArray *jobs;
    /* By location: */
    double *heat;             /* Its share of the cost, and a little for what it calls. */
    struct map_place *places; /* With no map for what was named before, or cannot be. */
    const char **routines;    /* The maths or string routine that it is part of, or NULL. */
    GStringChunk *texts;
};

/* Before the batch, as it adds locations. Returns those whose functions' code a later reader needs,
 * to find the same. See tail_calls.h. */
GArray *find_tail_calls(struct profile *profile);

void mark_mpi_sites(const struct profile *profile, bool *by_location);

/* Fills in `calls` and `heat`. */
void weigh_locations(struct batch *batch);

/* Fills in each job's `details`, hottest function first, within the budget for saved code. */
void choose_details(struct batch *batch);

/* Fills in `routines`. */
void find_routines(struct batch *batch);

/* Names the model's locations from `places` and `routines`. */
void apply_names(struct batch *batch);
/* It leaves those of Python to this. */
void name_python_frames(struct profile *profile);

void fold_inner_calls(struct batch *batch);

/* Corrects the lines of the calls that start GCC's parallel regions. */
void place_forks(struct profile *profile);

/* Corrects the lines of the calls that gfortran puts at a procedure's heading or end. */
void place_fortran_calls(struct batch *batch);

void drop_unsure_tail_lines(struct profile *profile);

/* Saves the source files that are not yet saved, hottest first, within their budget. Returns 0 or
 * an errno. */
int save_hot_sources(const struct batch *batch);

/* A budget in bytes: `least` for a short sampled run, more with more samples, and `most` for a long
 * one or a counted one. */
uint64_t scaled_budget(const struct profile *profile, uint64_t least, uint64_t most);
