/* The model that every view reads, whichever engine or foreign file it came from.
 *
 * Things refer to each other by index ("id"), with NO_ID for none or unknown. Text is interned,
 * so equal names are equal pointers, and lives as long as the profile; unknown text is NULL.
 *
 * Cost has one shape: a tree of `nodes`, with `stack_costs`. A counted profile also keeps what it
 * recorded without contexts: `self_costs` per location, `edges` with `call_costs`, and `jumps`.
 * Its tree is made from these by profile_build_tree.
 *
 * Loaders add locations by module and address alone; profile_symbolize then names them all. */
#pragma once

#include <glib.h>

#include "base/bytes.h"
#include "base/id_map.h"
#include "profile/costs.h"
#include "recording/records.h"
#include "support/cleanup.h"

#define ENGINE_SAMPLED "sampled"
#define ENGINE_EXACT "exact"
#define ENGINE_PERF "perf"
#define ENGINE_FOLDED "folded"
#define GENERATED_CODE_NAME "[generated code]"
#define UNIT_SECONDS "seconds"

enum metric_kind {
    METRIC_COUNTED,
    METRIC_SAMPLED, /* It has a sampling error, and the tallies of its rows are samples. */
};

struct metric {
    const char *name;
    const char *unit; /* Values of UNIT_SECONDS are held as nanoseconds. */
    enum metric_kind kind;
    bool is_time;
    bool is_miscounted; /* Its counter did not always run, so it must not be shown. */
};

struct module {
    const char *name; /* The path's last part. */
    const char *path;
    const char *build_id; /* Hexadecimal. */
    enum module_kind kind;
    uint64_t file_size;
    uint64_t modified;
    struct byte_span contents; /* Only for code without a file; see module_record. */
    uint64_t contents_address;
    const char
        *foreign_architecture; /* That of its code if this sonde cannot decode it, or NULL. */
    bool has_lines;
    bool is_unreadable; /* A warning says why names or lines are missing, and -g would not help. */
    const char *perf_map; /* The path of the file that names generated code, or NULL. */
};

struct source_file {
    const char *path;
};

enum function_flag {
    FUNCTION_MARKER = 1 << 0,      /* No code: "[incomplete stack]" and the like. */
    FUNCTION_NAMELESS = 1 << 1,    /* Stripped, so named by its address. */
    FUNCTION_OPENMP_BODY = 1 << 2, /* Outlined from a parallel region or task. */
    FUNCTION_TWINS = 1 << 3,       /* Several with identical code, and named after all of them. */
    /* It ran in several contexts, and how each divides among its lines is an estimate. */
    FUNCTION_ESTIMATED_LINES = 1 << 4,
    /* Likewise for its self cost in each, as it shares contexts with a function by a jump. */
    FUNCTION_ESTIMATED_SELF = 1 << 5,
};

/* A function's clones, pieces and inlined copies are one function. Two may have the same name. */
struct function {
    const char *name;
    const char *symbol; /* Not interned, unless it is the name. */
    const char *scope;  /* Its class, namespace or Fortran module. */
    uint32_t module;
    uint32_t file;
    uint32_t line;
    uint32_t flags;
    uint64_t identity; /* What tells it from others in its module; see symbols/identity.h. */
};

/* A place in the code. In stacks, a caller's address is the last byte of its call instruction. */
struct location {
    uint64_t address; /* In the ELF file's own address space; 0 if unknown. */
    uint32_t module;
    uint32_t function; /* The innermost, where code is inlined. NO_ID until it is named. */
    uint32_t file;
    uint32_t line;       /* 0 if unknown. */
    uint32_t inlined_at; /* The location of the call that was inlined, or NO_ID. */
};

/* A stack: `location` called from the stack `parent`, which always has a smaller id. */
struct node {
    uint32_t parent;
    uint32_t location;
};

struct edge {
    uint32_t site;   /* The call instruction's location. */
    uint32_t target; /* The location that it entered. */
    bool is_inner;   /* It only leads to another piece of the same function. */
};

/* A chain of calls in a counted profile, until the tree is built. The parent has a smaller id. */
struct context {
    uint32_t parent;
    union {
        uint32_t edge;  /* NO_ID for calls that were merged, past the limit on contexts. */
        uint32_t start; /* Without a parent: the location at which the stack began. */
    };
};

/* Until the tree is built, stack_costs may hold each context's floating-point operations here. */
enum {
    FLOPS_COLUMN = SPARE_COLUMN,
    VECTOR_FLOPS_COLUMN = SPARE_COLUMN + 1,
};

/* In a sampled profile it holds the part of each row's processor time that was in the kernel. */
enum {
    KERNEL_COLUMN = SPARE_COLUMN
};

/* Several may have the same ends and thread; they add up. */
struct jump {
    uint32_t source;
    uint32_t target;
    uint32_t thread;
    bool is_conditional;
    uint64_t taken;
    uint64_t executed;
};

/* One program in one process: after an exec, the same pid is another of these. Times are in
 * nanoseconds. */
struct process {
    const char *host;
    const char *architecture; /* NULL for a file of another profiler. */
    const char *executable;
    const char *command;
    uint32_t pid;
    uint32_t parent_pid;
    uint32_t rank; /* NO_ID unless it is a rank of the job that loading/jobs.h chose. */
    uint32_t job;  /* From 1; else 0, and the next two mean nothing. */
    uint32_t job_rank;
    uint32_t job_size;
    uint32_t processors;
    uint32_t vector_bits;           /* Of their widest vectors; 0 if unknown. */
    const char *allowed_processors; /* "0110" for processors 1 and 2; NULL if unknown. */
    uint64_t start;
    uint64_t elapsed;  /* As far as the profile's cut keeps it. */
    uint64_t left_out; /* The rest of its life. */
    uint64_t user_time;
    uint64_t system_time;
    enum ending ending;
    uint32_t ending_code;
    bool is_last_image; /* Of its file: after an exec, what it became was not recorded. */
    uint64_t samples;
    uint64_t complete_stacks;
    uint64_t lost_samples;
};

/* Who a cost belongs to: a thread during one part of the run. */
struct thread {
    uint32_t process;
    uint32_t number; /* Within its process, from 0. */
    uint32_t tid;
    uint32_t part; /* 0 in a run that has no parts. */
    /* The thread whose self costs, call costs and jumps include this one's. That is itself, unless
     * there are too many. Set by profile_add_thread. */
    uint32_t pool;
    uint32_t whole;    /* The thread that it is a period of, or itself. Set likewise. */
    const char *phase; /* NULL unless the cut splits by phase. */
    uint64_t slice;    /* NO_SLICE unless it splits by time; see recording/period_records.h. */
    const char *name;
    uint64_t start;
    uint64_t queued_after_sleeps; /* The part of its blocked time spent lacking a processor. */
};

/* The sum of the squared weights of some samples, from which their errors follow. */
struct weight_squares {
    uint32_t thread;
    uint32_t metric;
    double sum;
};

struct note {
    const char *text;
    bool is_warning;
};

/* What a loader of counts may leave out, for a reader that has no use for single instructions.
 * A folded function has only the jumps that leave it, and all of its self cost at one location; its
 * calls keep their sites. Code with line numbers is never folded, so costs by function and by line
 * stay the same. */
enum folding {
    FOLD_NOTHING,
    FOLD_COLD_CODE, /* Functions with less than about a thousandth of their process's cost. */
    FOLD_ALL_CODE,
};

/* Which periods of the run the loaders keep, and whether each gets threads of its own. */
struct run_cut {
    char **phases; /* Patterns, ending with NULL, or NULL for all. The profile frees them. */
    uint64_t from; /* In nanoseconds from the run's start. */
    uint64_t to;   /* 0 for no end. */
    bool splits_phases;
    bool splits_time;
    unsigned shift; /* Of the grid that it splits time on. */
    bool reads_only_periods;
};

/* Where a reader needs more of a recording than is loaded by default, or less. */
struct wishes {
    bool skips_waits;        /* Who made each rank wait, which is most of a rank's file. */
    bool skips_timeline;     /* What each thread did when. */
    bool skips_contexts;     /* Of counts. Their calls and starts are still named. */
    bool wants_owner_misses; /* The cache misses of each variable. */
    /* It will select only a summary's kept ranks. Otherwise those lose what the summed ones lack,
     * such as the heap, which would pass for that of the whole job. */
    bool wants_kept_details;
};

struct profile {
    enum folding folding; /* Chosen before the first load. */
    struct run_cut cut;   /* Likewise. */
    uint32_t wanted_job;  /* Likewise; 0 for the largest. */
    struct wishes wishes; /* Likewise. */
    const char *engine;   /* ENGINE_*, or "callgrind", "cachegrind" or "gprof". */
    const char *command;
    const char *directory;
    bool is_received;    /* Someone else recorded or owns it, so nothing is saved in it. */
    bool without_source; /* It was recorded with --no-source. */
    uint64_t start;
    uint32_t world_size; /* How many ranks the launch had; 0 without MPI. */
    bool is_tree_estimated;
    bool has_pools; /* Some thread is in another's pool. */

    const char **paths; /* What was loaded. */
    struct metric *metrics;
    struct module *modules; /* Starts with MARKER_MODULE. */
    struct source_file *files;
    struct function *functions;
    struct location *locations;
    struct node *nodes;
    struct edge *edges;
    struct context *contexts;
    struct jump *jumps;
    struct process *processes;
    struct thread *threads;
    struct note *notes;
    struct weight_squares *weight_squares;
    uint32_t path_count, metric_count, module_count, file_count, function_count, location_count;
    uint32_t node_count, edge_count, jump_count, process_count, thread_count, note_count;
    uint32_t weight_squares_count, context_count;

    /* By node; the tally is samples, or calls if counted. By context until the tree is built. */
    struct costs stack_costs;
    struct costs self_costs; /* By location; the tally is executions, or 0 where unknown. */
    struct costs call_costs; /* By edge, inclusive; the tally is calls. */

    struct profile_index *index;
};

struct profile *profile_create(void);
void profile_destroy(struct profile *profile);
DEFINE_CLEANUP(profile, profile_destroy)

/* Whether sonde's own sampler watched the run. */
static inline bool profile_is_own_sampling(const struct profile *profile)
{
    return g_strcmp0(profile->engine, ENGINE_SAMPLED) == 0;
}

/* Whether its costs came as whole stacks, without counts of calls. */
static inline bool profile_is_sampled(const struct profile *profile)
{
    return profile_is_own_sampling(profile) || g_strcmp0(profile->engine, ENGINE_PERF) == 0 ||
           g_strcmp0(profile->engine, ENGINE_FOLDED) == 0;
}

/* Whether sonde's own engine counted it. */
static inline bool profile_is_exact(const struct profile *profile)
{
    return g_strcmp0(profile->engine, ENGINE_EXACT) == 0;
}

static inline bool profile_has_window(const struct profile *profile)
{
    return profile->cut.from > 0 || profile->cut.to > 0;
}

static inline bool profile_is_cut(const struct profile *profile)
{
    return profile->cut.phases || profile_has_window(profile);
}

static inline bool profile_tells_periods_apart(const struct profile *profile)
{
    return profile_is_cut(profile) || profile->cut.splits_phases || profile->cut.splits_time;
}

static inline uint64_t process_lifetime(const struct process *process)
{
    return process->elapsed + process->left_out;
}

/* NULL stays NULL. */
const char *profile_text(struct profile *profile, const char *text);
/* Empty text becomes NULL. */
const char *profile_span_text(struct profile *profile, struct byte_span text);
/* Texts are numbered as they come, so an array can hold something for each. No letter is a NUL. */
uint32_t profile_text_id(struct profile *profile, const char *letters, size_t length);
const char *profile_text_with_id(const struct profile *profile, uint32_t id);

/* Each of these finds its like or else adds it, and returns the id. They intern the text. */

/* By name. Returns NO_ID past METRIC_LIMIT. */
uint32_t profile_intern_metric(struct profile *profile, const char *name, const char *unit);
/* By build id; without one, by path, size and time. Copies `contents`, and fills in `name`. */
uint32_t profile_intern_module(struct profile *profile, struct module module);
/* NULL gives NO_ID. */
uint32_t profile_intern_file(struct profile *profile, const char *path);
/* By module and identity. */
uint32_t profile_intern_function(struct profile *profile, struct function function);
/* By module and address, to be named later. Markers are named at once. */
uint32_t profile_intern_address(struct profile *profile, uint32_t module, uint64_t address);
/* By all fields: for foreign files, which bring their own names, and for inlined call sites. */
uint32_t profile_intern_location(struct profile *profile, struct location location);
uint32_t profile_intern_node(struct profile *profile, uint32_t parent, uint32_t location);
uint32_t profile_intern_edge(struct profile *profile, uint32_t site, uint32_t target);
uint32_t profile_intern_context(struct profile *profile, struct context context);

/* Hints that save time: what is about to be interned. */
void profile_expect_functions(struct profile *profile, uint32_t count);
void profile_expect_addresses(struct profile *profile, uint32_t count);
void profile_prefetch_edge(const struct profile *profile, uint32_t site, uint32_t target);
void profile_prefetch_address(const struct profile *profile, uint32_t module, uint64_t address);

uint32_t profile_add_context(struct profile *profile, struct context context);
uint32_t profile_add_process(struct profile *profile, struct process process);
uint32_t profile_add_thread(struct profile *profile, struct thread thread);
void profile_add_jump(struct profile *profile, struct jump jump);
/* Repeats are dropped. */
G_GNUC_PRINTF(3, 4)
void profile_add_note(struct profile *profile, bool is_warning, const char *format, ...);

/* Frees what only the building of the tree needed. */
void profile_drop_contexts(struct profile *profile);

/* Gives the profile one part's own data (OpenMP, MPI, symbols) to keep under `key` and destroy. */
void profile_attach(struct profile *profile, const char *key, void *data, GDestroyNotify destroy);
/* NULL if nothing is attached under `key`. */
void *profile_attachment(const struct profile *profile, const char *key);

/* Does nothing for a metric of NO_ID. */
void profile_add_weight_squares(struct profile *profile, uint32_t thread, uint32_t metric,
                                double sum);

/* NO_ID if there is none. */
uint32_t profile_find_metric(const struct profile *profile, const char *name);

static inline bool same_location(const struct location *left, const struct location *right)
{
    return left->address == right->address && left->module == right->module &&
           left->function == right->function && left->file == right->file &&
           left->line == right->line && left->inlined_at == right->inlined_at;
}

/* The location in the real function into which `location` was inlined; itself if it was not. */
static inline uint32_t profile_outermost(const struct profile *profile, uint32_t location)
{
    while (profile->locations[location].inlined_at != NO_ID)
        location = profile->locations[location].inlined_at;
    return location;
}

static inline uint32_t profile_real_function(const struct profile *profile, uint32_t location)
{
    return profile->locations[profile_outermost(profile, location)].function;
}

static inline const char *profile_file_path(const struct profile *profile, uint32_t file)
{
    return file == NO_ID ? NULL : profile->files[file].path;
}

static inline const char *profile_module_name(const struct profile *profile, uint32_t module)
{
    return module == NO_ID ? NULL : profile->modules[module].name;
}

static inline uint32_t profile_thread_rank(const struct profile *profile, uint32_t thread)
{
    return profile->processes[profile->threads[thread].process].rank;
}
