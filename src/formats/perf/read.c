#include "formats/perf/read.h"

#include "base/clock.h"
#include "base/text.h"
#include "formats/perf/convert.h"
#include "formats/perf/notes.h"
#include "profile/loading/load.h"
#include "profile/loading/pack.h"
#include "profile/loading/process_file.h"
#include "support/error.h"
#include "support/shell.h"
#include "symbols/held_files.h"

#define CONVERTED "converted processes"

struct converted_process {
    GByteArray *contents;
    uint32_t last_image; /* In the profile. */
};

static char *main_file(const char *path)
{
    return g_file_test(path, G_FILE_TEST_IS_DIR) ? g_build_filename(path, "data", NULL)
                                                 : g_strdup(path);
}

bool is_perf_data(const char *path)
{
    g_autofree char *file = main_file(path);
    OWNED(stream) *stream =
        g_file_test(file, G_FILE_TEST_IS_REGULAR) ? stream_open(file, NULL) : NULL;
    return stream && perf_recognises(stream_head(stream));
}

static GBytes *map_file(const char *path, GError **error)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, error);
    return file ? g_mapped_file_get_bytes(file) : NULL;
}

static GBytes *read_to_end(struct stream *stream)
{
    GString *all = g_string_new(NULL);
    for (struct byte_span part; (part = stream_read(stream, STREAM_LINE_LIMIT / 2)).size > 0;)
        g_string_append_len(all, (const char *)part.data, (gssize)part.size);
    return g_string_free_to_bytes(all);
}

static GBytes *read_contents(const char *path, GError **error)
{
    g_autoptr(GBytes) mapped = map_file(path, error);
    if (!mapped || perf_recognises(span_of(mapped)))
        return g_steal_pointer(&mapped);
    OWNED(stream) *gzipped = stream_open(path, error);
    return gzipped ? read_to_end(gzipped) : NULL;
}

/* One more than the highest N of any PATH.N, and at least 1. */
static uint32_t count_numbered_files(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *prefix = g_strconcat(text_file_name(path), ".", NULL);
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    guint64 highest = 0, number;
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        if (g_ascii_string_to_unsigned(text_after(name, prefix) ?: "", 10, 0, PERF_RING_LIMIT,
                                       &number, NULL))
            highest = MAX(highest, number);
    }
    return (uint32_t)highest + 1;
}

static enum queue_verdict read_tasks(struct tasks *tasks, struct perf_file *file, const char *path)
{
    struct record_queue queue = {.file = file, .take = tasks_take_record, .context = tasks};
    enum queue_verdict verdict = record_queue_read(&queue, file->records);
    g_autoptr(GPtrArray) others = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    uint32_t count = file->has_more_files ? MAX(file->ring_count, count_numbered_files(path)) : 0;
    for (uint32_t number = 0; number < count && verdict != QUEUE_FULL; number++) {
        g_autofree char *other_path = g_strdup_printf("%s.%u", path, number);
        GBytes *other = map_file(other_path, NULL);
        if (!other) {
            if (file->missing_files++ == 0)
                file->first_missing_file = number;
            continue;
        }
        g_ptr_array_add(others, other);
        enum queue_verdict other_verdict = record_queue_read(&queue, span_of(other));
        verdict = MAX(verdict, other_verdict);
    }
    record_queue_finish(&queue);
    return verdict;
}

static void clear_converted(void *process)
{
    g_byte_array_unref(((struct converted_process *)process)->contents);
}

static bool load_converted(struct profile *profile, const char *path, const GPtrArray *files,
                           GError **error)
{
    GArray *kept = profile_attachment(profile, CONVERTED);
    if (!kept) {
        kept = g_array_new(false, false, sizeof(struct converted_process));
        g_array_set_clear_func(kept, clear_converted);
        profile_attach(profile, CONVERTED, kept, (GDestroyNotify)g_array_unref);
    }
    for (guint index = 0; index < files->len; index++) {
        GByteArray *file = files->pdata[index];
        if (!profile_load_process(profile, path, (struct byte_span){file->data, file->len}, error))
            return false;
        struct converted_process process = {g_byte_array_ref(file), profile->process_count - 1};
        g_array_append_val(kept, process);
    }
    return true;
}

static void take_command(struct profile *profile, char **words)
{
    g_autofree char *line = words && *words ? shell_line((const char *const *)words) : NULL;
    profile->command = profile->command ?: profile_text(profile, line);
}

static bool fail_without_samples(const char *path, const struct perf_file *file,
                                 enum queue_verdict verdict, GError **error)
{
    if (file->missing_files > 0)
        return fail(error,
                    "%s holds no samples, as data.%u is missing or cannot be read.\nCopy the "
                    "whole folder that perf record --threads made.",
                    path, file->first_missing_file);
    if (file->is_unfinished)
        return fail(error,
                    "%s holds no samples, as perf was killed or is still running.\nEnd perf "
                    "with Ctrl-C, so that it writes what it has.",
                    path);
    if (file->is_cut || verdict != QUEUE_GOOD)
        return fail(error,
                    "%s is cut short or damaged before its first sample.\nCopy it again, or "
                    "record again.",
                    path);
    return fail(error,
                "%s holds no samples.\nRecord a longer run, with: perf record --call-graph dwarf "
                "PROGRAM",
                path);
}

static bool load_tasks(struct profile *profile, const char *path, struct tasks *tasks,
                       enum queue_verdict verdict, GError **error)
{
    if (verdict == QUEUE_FULL)
        return fail(error,
                    "%s has more than %d GB of compressed records to sort at once.\nRecord it "
                    "without -z, or without --threads.",
                    path, QUEUE_LIMIT_GIGABYTES);
    struct perf_metrics metrics;
    bool is_chosen = perf_metrics_choose(&metrics, tasks);
    G_GNUC_UNUSED g_autofree uint32_t *by_event = metrics.by_event;
    if (!is_chosen)
        return fail(error, "%s has samples of more than %d events.\nRecord fewer at a time.", path,
                    METRIC_LIMIT);
    if (metrics.count == 0)
        return fail_without_samples(path, tasks->file, verdict, error);
    struct record_buffer notes = {0};
    put_perf_notes(path, tasks, &metrics, verdict, &notes);
    g_autoptr(GPtrArray) files = perf_convert(tasks, &metrics, &notes);
    record_buffer_deinit(&notes);
    take_command(profile, perf_sampled_command(tasks));
    return profile_add_origin(profile, path, ENGINE_PERF, error) &&
           load_converted(profile, path, files, error);
}

bool perf_load(struct profile *profile, const char *path, struct stream *stream,
               const char *executable, GError **error)
{
    g_autofree char *file_path = main_file(path), *folder = g_path_get_dirname(path);
    g_autoptr(GBytes) contents = stream ? read_to_end(stream) : read_contents(file_path, error);
    if (!contents)
        return false;
    struct perf_file file;
    bool is_loaded = perf_file_init(&file, path, span_of(contents), error);
    if (is_loaded) {
        struct binary_search search = {
            folder, executable, stream ? read_clock(CLOCK_REALTIME) : file_modified(file_path),
            false};
        struct tasks tasks = {.file = &file,
                              .search = &search,
                              .files = mapped_files_create(open_sampled_binary, &search)};
        is_loaded = load_tasks(profile, path, &tasks, read_tasks(&tasks, &file, file_path), error);
        tasks_deinit(&tasks);
        mapped_files_destroy(tasks.files);
    }
    perf_file_deinit(&file);
    return is_loaded;
}

/* Its rank, if it has one, came from the name of its file. */
static bool pack_process(const struct profile *profile, const struct converted_process *converted,
                         struct pack *pack, struct record_buffer *out, GError **error)
{
    const struct process *process = &profile->processes[converted->last_image];
    struct record_buffer rank = {0};
    if (process->rank != NO_ID)
        record_rank(&rank, process->rank, profile->world_size, 0);
    GByteArray *contents = g_byte_array_append(converted->contents, rank.data, (guint)rank.size);
    record_buffer_deinit(&rank);
    g_autofree char *name = g_strdup_printf("%u" RECORDING_PROCESS_SUFFIX, process->pid);
    return pack_add(pack, out, name, (struct byte_span){contents->data, contents->len}, error);
}

bool perf_save(const struct profile *profile, const char *folder, GError **error)
{
    const GArray *kept = profile_attachment(profile, CONVERTED);
    g_autofree char *path = g_strdup_printf("%s/" PACK_NAME_FORMAT, folder, 1, 1);
    struct pack pack = {0};
    struct record_buffer out = {0};
    recording_put_header(&out);
    pack_promise(&out, kept->len);
    bool is_saved = true;
    for (guint index = 0; index < kept->len && is_saved; index++)
        is_saved = pack_process(profile, &g_array_index(kept, struct converted_process, index),
                                &pack, &out, error);
    is_saved =
        is_saved && g_file_set_contents(path, (const char *)out.data, (gssize)out.size, error);
    record_buffer_deinit(&out);
    pack_deinit(&pack);
    return is_saved;
}
