#include "analysis/view/time_split.h"

#include <string.h>

#include "analysis/view/helper_threads.h"
#include "analysis/view/layers.h"
#include "analysis/view/own_code.h"
#include "analysis/view/quality.h"
#include "analysis/view/thread_times.h"
#include "profile/busiest.h"
#include "profile/loading/load_mpi.h"
#include "profile/loading/load_openmp.h"
#include "profile/markers.h"
#include "support/prefixes.h"
#include "symbols/routines.h"

enum {
    /* Waiting for another thread or process of the run, whose own time says why. */
    TIME_JOINING = TIME_USE_COUNT,
    SLEEPER_PERCENT = 95,
};

/* Without the prefixes of its internal aliases, as in __libc_write. */
static const char *plain_name(const char *name)
{
    name += strspn(name, "_");
    return text_after(name, "libc_") ?: name;
}

/* As for pread64 and write_nocancel, but not for malloc's unlink_chunk or printf's read_int. */
static bool is_variant_of_any(const char *name, const char *const *stems)
{
    static const char *const endings[] = {"",           "_nocancel",    "_unlocked", "_chk",
                                          "_2",         "_time64",      "_internal", "_file_range",
                                          "_fallocate", "_fallocate64", NULL};
    return has_any_prefix(name, stems) && g_strv_contains(endings, strchrnul(name, '_'));
}

static unsigned use_of_c_function(const char *name)
{
    static const char *const files[] = {
        "read",      "write",     "pread",           "pwrite",    "open",     "close",
        "creat",     "lseek",     "fsync",           "fdatasync", "sync",     "msync",
        "ftruncate", "fallocate", "posix_fallocate", "stat",      "fstat",    "lstat",
        "unlink",    "rename",    "mkdir",           "getdents",  "sendfile", "copy_file_range",
        "fopen",     "fclose",    "fread",           "fwrite",    "fflush",   NULL};
    static const char *const joins[] = {"wait", "pthread_join", "pthread_clockjoin", NULL};
    name = plain_name(name);
    return is_variant_of_any(name, files) ? TIME_FILES
           : has_any_prefix(name, joins)  ? TIME_JOINING
                                          : TIME_COMPUTING;
}

static unsigned use_of_marker(const char *name)
{
    static const struct {
        enum marker marker;
        enum time_use use;
    } uses[] = {{MARKER_OPENMP_WAIT, TIME_OPENMP_WAITING},
                {MARKER_OPENMP_IDLE, TIME_OPENMP_WAITING},
                {MARKER_OPENMP_LOCK_WAIT, TIME_OPENMP_WAITING},
                {MARKER_OPENMP_RUNTIME, TIME_OPENMP_OVERHEAD},
                {MARKER_KERNEL, TIME_UNPLACED_KERNEL},
                {MARKER_BLOCKED, TIME_UNPLACED_BLOCKING}};
    for (size_t index = 0; index < G_N_ELEMENTS(uses); index++) {
        if (strcmp(name, marker_name(uses[index].marker)) == 0)
            return uses[index].use;
    }
    return TIME_COMPUTING;
}

/* Where regions were not timed, no marker stands for the runtime. Its entry points hand out work,
 * and the rest of it mostly spins or sleeps. */
static unsigned use_of_openmp_function(const struct profile *profile,
                                       const struct function *function)
{
    static const char *const entries[] = {"GOMP_", "omp_", "__kmpc_", NULL};
    static const char *const linked_in[] = {"GOMP_", "gomp_", "__kmp", NULL};
    const char *module = profile_module_name(profile, function->module) ?: "";
    if (profile_openmp(profile) ||
        !(is_openmp_library(module) || has_any_prefix(function->name, linked_in)))
        return TIME_COMPUTING;
    return has_any_prefix(function->name, entries) ? TIME_OPENMP_OVERHEAD : TIME_OPENMP_WAITING;
}

static unsigned use_of_function(const struct profile *profile, const struct function *function)
{
    static const char *const file_libraries[] = {"libnetcdf", "libpnetcdf", "libhdf5", "libadios",
                                                 NULL};
    static const char *const mpi_files[] = {"MPI_File_", "PMPI_File_", "MPI_FILE_",
                                            "mpi_file_", "pmpi_file_", NULL};
    const char *module = profile_module_name(profile, function->module) ?: "";
    if (function->flags & FUNCTION_MARKER)
        return use_of_marker(function->name);
    if (has_any_prefix(module, file_libraries) || has_any_prefix(function->name, mpi_files))
        return TIME_FILES;
    if (is_mpi_module(profile, function->module) || g_str_has_prefix(function->name, "PMPI_"))
        return TIME_MPI;
    return is_c_library(module) ? use_of_c_function(function->name)
                                : use_of_openmp_function(profile, function);
}

/* The outermost call decides, so MPI's reading from a socket is MPI, until own code runs again. */
uint8_t *time_uses_by_frame(const struct view *view)
{
    const struct profile *profile = view->profile;
    const bool *own = own_functions(profile);
    g_autofree uint8_t *functions = g_new(uint8_t, profile->function_count + 1);
    for (uint32_t id = 0; id < profile->function_count; id++)
        functions[id] = (uint8_t)use_of_function(profile, &profile->functions[id]);
    uint8_t *uses = g_new(uint8_t, view->frame_count + 1);
    for (uint32_t id = 0; id < view->frame_count; id++) {
        const struct frame *frame = &view->frames[id];
        bool inherits = frame->parent != NO_ID && uses[frame->parent] != TIME_COMPUTING &&
                        !own[frame->function];
        /* The OpenMP runtime also calls the regions of libraries. */
        if (inherits && (uses[frame->parent] == TIME_OPENMP_WAITING ||
                         uses[frame->parent] == TIME_OPENMP_OVERHEAD))
            inherits = is_c_library(
                profile_module_name(profile, profile->functions[frame->function].module) ?: "");
        uses[id] = inherits ? uses[frame->parent] : functions[frame->function];
    }
    return uses;
}

struct thread_split {
    struct time_split split;
    uint64_t running;
};

static void add_row(struct thread_split *thread, unsigned use, struct thread_times times)
{
    uint64_t all = wall_time(times);
    thread->split.total += all;
    thread->running += times.running;
    if (use != TIME_COMPUTING) {
        thread->split.times[use] += all;
        return;
    }
    thread->split.times[TIME_COMPUTING] += times.running;
    thread->split.times[TIME_QUEUED] += times.queued;
    thread->split.times[TIME_BLOCKED] += times.blocked;
}

/* MPI's calls are timed exactly. Samples miss their short sleeps, and give the time in which a rank
 * has yielded its processor to whatever it computes next. */
static void complete_mpi_time(const struct view *view, const uint8_t *uses,
                              struct thread_split *threads)
{
    static const enum time_use donors[] = {TIME_UNPLACED_BLOCKING, TIME_QUEUED,
                                           TIME_UNPLACED_KERNEL};
    const struct profile *profile = view->profile;
    const struct mpi_data *mpi = profile_mpi(profile);
    if (!mpi || view->in_focus)
        return;
    g_autofree struct time_split *timed = g_new0(struct time_split, profile->thread_count + 1);
    for (uint32_t id = 0; id < mpi->cost_count; id++) {
        const struct mpi_cost *cost = &mpi->costs[id];
        bool is_file = uses[view->item_frames[cost->node]] == TIME_FILES;
        timed[cost->thread].times[is_file ? TIME_FILES : TIME_MPI] += cost->time;
    }
    for (uint32_t id = 0; id < profile->thread_count; id++) {
        uint64_t *times = threads[id].split.times;
        for (size_t index = 0; index < 2 * G_N_ELEMENTS(donors); index++) {
            enum time_use use = index % 2 ? TIME_FILES : TIME_MPI, donor = donors[index / 2];
            uint64_t moved = MIN(times[donor], MAX(timed[id].times[use], times[use]) - times[use]);
            times[donor] -= moved;
            times[use] += moved;
        }
    }
}

/* Such as a library's idle pool, or the tee that a program's output goes through. */
static bool is_bystander(const struct profile *profile, uint32_t id,
                         const struct thread_split *thread, const char *program)
{
    bool is_of_program = profile->processes[profile->threads[id].process].executable == program;
    uint64_t asleep =
        thread->split.times[TIME_BLOCKED] + thread->split.times[TIME_UNPLACED_BLOCKING];
    uint64_t in_runtimes = thread->split.times[TIME_MPI] + thread->split.times[TIME_OPENMP_WAITING];
    if (!is_of_program)
        asleep += thread->split.times[TIME_FILES];
    return !(is_of_program && profile->threads[id].number == 0) &&
           thread->running <= thread->split.total / 100 * (100 - SLEEPER_PERCENT) &&
           asleep >= thread->split.total / 2 && in_runtimes == 0;
}

struct time_split split_time(const struct view *view)
{
    view = view_whole(view);
    const struct profile *profile = view->profile;
    struct time_split split = {0};
    struct time_metrics metrics;
    if (!find_time_metrics(view, &metrics))
        return split;
    g_autofree uint8_t *uses = time_uses_by_frame(view);
    g_autofree struct thread_split *threads =
        g_new0(struct thread_split, profile->thread_count + 1);
    bool is_alone = gather_run_facts(profile).threads == 1;
    for (size_t row = 0; row < view->costs->count; row++) {
        unsigned use = uses[view_row_frame(view, row)];
        if (use != TIME_JOINING || is_alone)
            add_row(&threads[view->costs->threads[row]], use == TIME_JOINING ? TIME_BLOCKED : use,
                    row_times(view, metrics, row));
    }
    complete_mpi_time(view, uses, threads);
    g_autofree bool *is_helper = find_helper_threads(profile);
    const char *program = main_executable(profile);
    for (uint32_t id = 0; id < profile->thread_count; id++) {
        if ((is_helper && is_helper[id]) || is_bystander(profile, id, &threads[id], program))
            continue;
        for (enum time_use use = 0; use < TIME_USE_COUNT; use++)
            split.times[use] += threads[id].split.times[use];
        split.total += threads[id].split.total;
    }
    return split;
}

const char *time_use_name(enum time_use use)
{
    static const char *const names[TIME_USE_COUNT] = {
        [TIME_COMPUTING] = "computing",
        [TIME_MPI] = "MPI",
        [TIME_OPENMP_WAITING] = "OpenMP waiting",
        [TIME_OPENMP_OVERHEAD] = "OpenMP overhead",
        [TIME_FILES] = "files",
        [TIME_BLOCKED] = "other blocking",
        [TIME_QUEUED] = "queued for a processor",
        [TIME_UNPLACED_KERNEL] = "unplaced kernel time",
        [TIME_UNPLACED_BLOCKING] = "unplaced blocking",
    };
    return names[use];
}

char *describe_time_split(const struct time_split *split)
{
    GString *text = g_string_new(NULL);
    for (enum time_use use = 0; split->total > 0 && use < TIME_USE_COUNT; use++) {
        double percent = 100.0 * (double)split->times[use] / (double)split->total;
        if (percent > 0.5 || use == TIME_COMPUTING)
            g_string_append_printf(text, "%s%s %.0f%%", text->len ? ", " : "", time_use_name(use),
                                   percent);
    }
    return g_string_free(text, text->len == 0);
}
