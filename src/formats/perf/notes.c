#include "formats/perf/notes.h"

#include <string.h>

#include "base/text.h"

enum {
    LONGEST_THREAD_NAME = 15
};

static const char *describe_fault(const struct perf_file *file, enum queue_verdict verdict)
{
    if (file->is_unfinished)
        return "was not finished, as perf was killed or is still running; its samples so far are "
               "shown.";
    if (verdict == QUEUE_DAMAGED)
        return "is damaged; only the samples before that are shown. Copy it again.";
    if (file->is_cut || verdict == QUEUE_CUT)
        return "is cut short; only the samples before the cut are shown. Copy it again.";
    return NULL;
}

static void put_missing_files(const char *path, const struct perf_file *file,
                              struct record_buffer *out)
{
    g_autofree char *others =
        file->missing_files > 1 ? g_strdup_printf(" and %u more", file->missing_files - 1) : NULL;
    g_autofree char *text = g_strdup_printf(
        "%s lacks data.%u%s, so samples are missing, and perhaps names. Copy the whole folder "
        "again, and check its permissions.",
        path, file->first_missing_file, others ?: "");
    record_note(out, true, text);
}

void put_perf_notes(const char *path, const struct tasks *tasks, const struct perf_metrics *metrics,
                    enum queue_verdict verdict, struct record_buffer *out)
{
    const struct perf_file *file = tasks->file;
    const char *fault = describe_fault(file, verdict);
    g_autofree char *text = fault ? g_strdup_printf("%s %s", path, fault) : NULL;
    if (text)
        record_note(out, true, text);
    if (file->missing_files > 0)
        put_missing_files(path, file, out);
    const struct perf_event_attr *event = &file->events[metrics->events[0]];
    if (!(event->sample_type & (PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_STACK_USER)))
        record_note(out, false, "perf recorded no callers.");
    if (event->sample_type & PERF_SAMPLE_STACK_USER && !perf_file_is_native(file))
        record_note(out, true,
                    "sonde cannot unwind the stacks of another architecture. For callers, use "
                    "frame pointers: perf record -g");
    if (tasks->was_throttled)
        record_note(
            out, true,
            "The kernel throttled perf, so the totals are too low. Record with a lower -F.");
    if (event->exclude_kernel)
        record_note(out, false, "perf sampled only user space, so the kernel's share is missing.");
}

/* Nothing marks where perf's options end, but the process has the name of what was run. */
char **perf_sampled_command(const struct tasks *tasks)
{
    char **words = tasks->file->command;
    const char *name = NULL;
    for (uint32_t index = 0; index < tasks->image_count && !name; index++)
        name = tasks->images[index].was_run ? tasks->images[index].threads->name : NULL;
    for (char **word = words; word && *word; word++) {
        if (strcmp(*word, "--") == 0)
            return word + 1;
        bool is_output = word > words && strcmp(word[-1], "-o") == 0;
        if (name && !is_output && strncmp(text_file_name(*word), name, LONGEST_THREAD_NAME) == 0)
            return word;
    }
    return words;
}
