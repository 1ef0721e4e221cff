#include "exercise.h"

#include <sys/mman.h>
#include <unistd.h>

#include "analysis/breakdown/breakdown.h"
#include "analysis/comparison/diff.h"
#include "analysis/hangs/hang.h"
#include "analysis/io/io.h"
#include "analysis/locks/locks.h"
#include "analysis/memory/heap.h"
#include "analysis/parallel/mpi_waits.h"
#include "analysis/parallel/openmp_causes.h"
#include "analysis/periods/start_up.h"
#include "analysis/view/quality.h"
#include "formats/export/export.h"
#include "profile/loading/job_summary.h"

static void check_sums(const struct view *view, const struct key_list *keys)
{
    OWNED(breakdown) *breakdown = breakdown_create(view, keys);
    uint64_t sum = 0;
    for (uint32_t row = 0; row < breakdown->row_count; row++)
        sum += breakdown->rows[row].self.amount;
    g_assert_cmpuint(sum, ==, view->total.amount);
}

static void analyse_memory(const struct view *view)
{
    OWNED(sizes) *sizes = sizes_create(view);
    OWNED(heap_analysis) *heap = heap_analyse(view);
    if (largest_process(sizes, heap) != NO_ID)
        size_history_of(view->profile, largest_process(sizes, heap));
}

static void export_all(const struct view *view)
{
    FILE *sink = fopen("/dev/null", "w");
    g_assert_nonnull(sink);
    export_callgrind(view, sink, NULL);
    export_dot(view, sink, NULL);
    export_pprof(view, sink, NULL);
    fclose(sink);
}

void exercise_periods(const char *path)
{
    OWNED(profile) *profile = profile_create();
    profile->cut = (struct run_cut){.phases = g_strsplit("s*", " ", 0),
                                    .from = 3000000,
                                    .to = 900000000,
                                    .splits_phases = true,
                                    .splits_time = true};
    OWNED(view) *view = profile_open(profile, (const char *[]){path, NULL},
                                     &(struct open_options){.time_rows = 20}, NULL)
                            ? view_create(profile, &(struct selection){0}, NULL)
                            : NULL;
    if (!view)
        return;
    const struct key_list keys = {{KEY_TIME, KEY_PHASE}, 2};
    check_sums(view, &keys);
    diff_destroy(diff_create(view, view, &keys, USUAL_RUN_DRIFT));
    g_ptr_array_unref(view_warnings(view));
}

void exercise_path(const char *path, const struct open_options *options)
{
    OWNED(profile) *profile = profile_create();
    g_autoptr(GError) error = NULL;
    if (!profile_open(profile, (const char *[]){path, NULL}, options, &error)) {
        g_assert_nonnull(error);
        return;
    }
    OWNED(view) *view = view_create(profile, &(struct selection){.with_loops = true}, NULL);
    if (!view)
        return;
    check_sums(view, &(struct key_list){{KEY_LOOP, KEY_FUNCTION}, 2});
    /* Commands refuse this for a summary, which has most ranks' totals alone. */
    if (!profile_summary(profile))
        check_sums(view, &(struct key_list){{KEY_RANK, KEY_LINE}, 2});
    g_ptr_array_unref(view_warnings(view));
    OWNED(view) *plain = view_create(profile, &(struct selection){0}, NULL);
    diff_destroy(diff_create(plain, plain, &(struct key_list){{KEY_FUNCTION, KEY_LINE}, 2},
                             USUAL_RUN_DRIFT));
    struct mpi_analysis *mpi = mpi_analyse(plain);
    uint32_t cause_count;
    if (mpi)
        g_free(mpi_find_causes(mpi, plain, &cause_count));
    g_clear_pointer(&mpi, mpi_analysis_destroy);
    struct hang *hang = hang_create(plain);
    g_clear_pointer(&hang, hang_destroy);
    struct openmp_analysis *openmp = openmp_analyse(plain);
    if (openmp)
        g_free(find_barrier_causes(openmp, plain, &(uint32_t){0}));
    g_clear_pointer(&openmp, openmp_analysis_destroy);
    analyse_memory(plain);
    find_start_up(profile);
    G_GNUC_UNUSED OWNED(io_analysis) *io = io_analyse(plain);
    G_GNUC_UNUSED OWNED(lock_analysis) *locks = locks_analyse(plain);
    export_all(plain);
}

const char *file_holding(const uint8_t *data, size_t size)
{
    static int file;
    static char path[32];
    if (!*path) {
        file = memfd_create("input", 0);
        snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    }
    g_assert_cmpint(pwrite(file, data, size, 0), ==, size);
    g_assert_no_errno(ftruncate(file, (off_t)size));
    return path;
}
