#include "formats/perf/convert.h"

#include "recording/period_records.h"
#include "recording/sample_records.h"
#include "support/array.h"

/* perf's clock has no date, and a start of 0 would mean that there is none. */
enum {
    RUN_START = 1
};

/* The samples that share a record. */
static int compare_groups(const struct task_sample *first, const struct task_sample *second)
{
    return compare_values(first->event, second->event)
               ?: compare_values(first->thread, second->thread)
                      ?: compare_values(first->time, second->time);
}

static int compare_samples(const void *left, const void *right)
{
    const struct task_sample *first = left, *second = right;
    return compare_groups(first, second) ?: compare_values(first->stack, second->stack);
}

/* Gives the samples their metric as their event, and their slice as their time. */
static void sort_into_slices(const struct tasks *tasks, const struct perf_metrics *metrics,
                             struct task_image *image)
{
    unsigned shift = least_shift_for(tasks->end);
    for (size_t index = 0; index < image->sample_count; index++) {
        struct task_sample *sample = &image->samples[index];
        sample->event = metrics->by_event[sample->event];
        sample->time =
            tasks->origin ? slice_on_grid(grid_index(sample->time, shift), shift) : NO_SLICE;
    }
    array_sort(image->samples, image->sample_count, compare_samples);
}

static void put_samples(const struct task_image *image, struct record_buffer *out)
{
    const struct task_sample *next = image->samples, *end = next + image->sample_count;
    for (const struct task_sample *group = next; group < end; group = next) {
        record_begin(out, RECORD_EVENT_SAMPLES);
        record_put_number(out, group->event);
        record_put_number(out, group->thread);
        record_put_period(out, (struct period){.slice = group->time});
        for (const struct task_sample *row = next; row < end && !compare_groups(group, row);
             row = next) {
            uint64_t value = 0;
            for (; next < end && compare_samples(row, next) == 0; next++)
                value += next->value;
            record_put_number(out, row->stack);
            record_put_number(out, (uint64_t)(next - row));
            record_put_number(out, value);
        }
        record_end(out);
    }
}

static void put_number_record(struct record_buffer *out, unsigned type, uint64_t number)
{
    record_begin(out, type);
    record_put_number(out, number);
    record_end(out);
}

static void put_image(const struct tasks *tasks, const struct perf_metrics *metrics,
                      struct task_image *image, struct record_buffer *out)
{
    record_image(out,
                 &(struct image_record){.host = tasks->file->host,
                                        .executable = address_space_program(image->space),
                                        .pid = image->pid,
                                        .parent_pid = image->parent_pid,
                                        .start = RUN_START + image->start,
                                        .arguments = (const char *[]){image->threads->name, NULL},
                                        .other_machine = perf_file_architecture(tasks->file)});
    record_metrics(out, metrics->list, metrics->count);
    if (tasks->origin)
        put_number_record(out, RECORD_ORIGIN, image->start);
    for (uint32_t id = 0; id < image->thread_count; id++) {
        const struct task_thread *thread = &image->threads[id];
        record_thread(
            out, &(struct thread_record){id, thread->tid, thread->name, RUN_START + thread->start});
    }
    address_space_put(image->space, out);
    sort_into_slices(tasks, metrics, image);
    put_samples(image, out);
}

static int compare_processes(const void *left, const void *right)
{
    const struct task_image *first = *(struct task_image *const *)left;
    const struct task_image *second = *(struct task_image *const *)right;
    return compare_values(first->process, second->process) ?: compare_values(first, second);
}

GPtrArray *perf_convert(struct tasks *tasks, const struct perf_metrics *metrics,
                        const struct record_buffer *notes)
{
    g_autoptr(GPtrArray) sampled = g_ptr_array_new();
    for (uint32_t index = 0; index < tasks->image_count; index++) {
        if (tasks->images[index].sample_count > 0)
            g_ptr_array_add(sampled, &tasks->images[index]);
    }
    g_ptr_array_sort(sampled, compare_processes);
    struct task_image **images = (struct task_image **)sampled->pdata;
    GPtrArray *files = g_ptr_array_new_with_free_func((GDestroyNotify)g_byte_array_unref);
    struct record_buffer out = {0};
    for (guint index = 0; index < sampled->len; index++) {
        struct task_image *image = images[index];
        bool is_last = index + 1 == sampled->len || images[index + 1]->process != image->process;
        if (out.size == 0)
            recording_put_header(&out);
        put_image(tasks, metrics, image, &out);
        /* perf may report one loss in both ways. */
        if (index == 0)
            put_number_record(&out, RECORD_LOST_SAMPLES,
                              MAX(tasks->lost_records, tasks->lost_samples));
        record_ending(&out, &(struct end_record){.how = is_last ? ENDING_UNKNOWN : ENDING_EXEC,
                                                 .elapsed = image->end - image->start});
        if (is_last) {
            g_ptr_array_add(files,
                            g_byte_array_append(g_byte_array_new(), out.data, (guint)out.size));
            out.size = 0;
        }
    }
    if (files->len > 0)
        g_byte_array_append(files->pdata[0], notes->data, (guint)notes->size);
    record_buffer_deinit(&out);
    return files;
}
