#include "cli/merge/reduction.h"

#include <string.h>
#include <sys/stat.h>

#include "analysis/summing/summarise.h"
#include "base/text.h"
#include "cli/output/progress.h"
#include "profile/loading/job_summary.h"
#include "support/array.h"
#include "support/error.h"
#include "support/heap.h"

enum {
    BRANCHES = 4,
    BATCH_BYTES = 96 << 20,
    MOST_BATCH_FILES = 512,
    FILES_LOOKED_AT = 16,
    HOST_STRETCH = 2, /* How much longer a batch may grow, to keep a host's files together. */
};

struct reduction {
    const struct merge *merge;
    struct job_link *link;
    const char *output;
    uint32_t *starts; /* Of each batch in the merge's files, with one more for the end. */
    uint32_t batch_count;
    struct progress progress;
    GError **error;
};

/* A few files tell, as all tasks asking after all files would swamp a file server. */
static uint32_t files_per_batch(const GPtrArray *files)
{
    uint64_t bytes = 0;
    for (uint64_t index = 0; index < FILES_LOOKED_AT; index++) {
        struct stat status;
        if (stat(files->pdata[index * files->len / FILES_LOOKED_AT], &status) == 0)
            bytes += (uint64_t)status.st_size;
    }
    uint64_t count = (uint64_t)BATCH_BYTES * FILES_LOOKED_AT / MAX(bytes, 1);
    return (uint32_t)CLAMP(count, 1, MOST_BATCH_FILES);
}

/* A process file's name is its host, and three more fields. */
static size_t host_length(const char *name)
{
    size_t length = strlen(name);
    for (int fields = 0; length > 0 && fields < 3;)
        fields += name[--length] == '-';
    return length;
}

static bool are_of_one_host(const char *left_path, const char *right_path)
{
    const char *left = text_file_name(left_path), *right = text_file_name(right_path);
    size_t length = host_length(left);
    return length > 0 && length == host_length(right) && memcmp(left, right, length) == 0;
}

/* A rank may have several processes, which should be in one batch. */
static void plan_batches(struct reduction *reduction)
{
    const GPtrArray *files = reduction->merge->files;
    uint32_t size = files_per_batch(files), count = 0;
    for (uint32_t first = 0, end; first < files->len; first = end) {
        array_append(reduction->starts, count, first);
        end = MIN(first + size, files->len);
        while (end < MIN(first + HOST_STRETCH * size, files->len) &&
               are_of_one_host(files->pdata[end - 1], files->pdata[end]))
            end++;
    }
    reduction->batch_count = array_append(reduction->starts, count, files->len);
}

/* A part of the tree belongs to the task that has its first batch. */
static uint32_t owner_of(const struct reduction *reduction, uint64_t batch)
{
    return (uint32_t)(batch * reduction->link->task_count / reduction->batch_count);
}

static struct job_part part_of(const struct reduction *reduction, uint64_t first, uint64_t end)
{
    const struct merge *merge = reduction->merge;
    double files = reduction->starts[end] - reduction->starts[first];
    return (struct job_part){merge->origin->paths[0], files / merge->files->len};
}

static GBytes *summarise_batch(struct reduction *reduction, uint32_t batch)
{
    const struct merge *merge = reduction->merge;
    uint32_t first = reduction->starts[batch], end = reduction->starts[batch + 1];
    progress_advance(&reduction->progress, (size_t)batch * reduction->link->task_count,
                     reduction->batch_count);
    merge_limit_to_readers_of_files(merge, first, end, reduction->output);
    return summarise_files(part_of(reduction, batch, batch + 1),
                           (const char *const *)merge->files->pdata + first, end - first,
                           reduction->error);
}

/* Of up to `width` batches from `first` on. After a failure anywhere in them it gives NULL, but
 * still takes the other tasks' messages. */
// NOLINTNEXTLINE(misc-no-recursion): the tree is a few levels deep.
static GBytes *reduce(struct reduction *reduction, uint64_t first, uint64_t width)
{
    if (owner_of(reduction, first) != reduction->link->task)
        return job_link_receive(reduction->link, owner_of(reduction, first));
    if (width == 1)
        return *reduction->error ? NULL : summarise_batch(reduction, (uint32_t)first);
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    uint64_t end = MIN(first + width, reduction->batch_count);
    for (uint64_t start = first; start < end; start += width / BRANCHES)
        g_ptr_array_add(parts, reduce(reduction, start, width / BRANCHES));
    if (g_ptr_array_find(parts, NULL, NULL))
        return NULL;
    return parts->len == 1
               ? g_bytes_ref(parts->pdata[0])
               : join_summaries(part_of(reduction, first, end), parts, reduction->error);
}

/* Does the largest parts that this task owns, and sends each to the owner of the part above it. */
static void serve_others(struct reduction *reduction)
{
    for (uint64_t batch = 1; batch < reduction->batch_count; batch++) {
        uint64_t width = 1;
        while (batch % (width * BRANCHES) == 0)
            width *= BRANCHES;
        uint32_t above = owner_of(reduction, batch - batch % (width * BRANCHES));
        if (owner_of(reduction, batch) != reduction->link->task || above == reduction->link->task)
            continue;
        g_autoptr(GBytes) part = reduce(reduction, batch, width);
        job_link_send(reduction->link, above, part);
    }
}

void write_job_summary(const struct merge *merge, struct job_link *link, const char *output,
                       GError **error)
{
    heap_expect_large_arrays();
    struct reduction reduction = {merge, link, output, .progress.label = "Summarising",
                                  .error = error};
    plan_batches(&reduction);
    uint64_t width = 1;
    while (width < reduction.batch_count)
        width *= BRANCHES;
    serve_others(&reduction);
    g_autoptr(GBytes) summary = link->task == 0 ? reduce(&reduction, 0, width) : NULL;
    progress_wipe(&reduction.progress);
    g_free(reduction.starts);
    g_autofree char *path = g_build_filename(output, SUMMARY_FILE, NULL);
    if (summary && !summary_has_ranks(summary))
        (void)fail(error, "%s has no ranks to summarise.\nMerge it without --summary.",
                   merge->origin->paths[0]);
    else if (summary)
        g_file_set_contents(path, g_bytes_get_data(summary, NULL),
                            (gssize)g_bytes_get_size(summary), error);
}
