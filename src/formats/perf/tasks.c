#include "formats/perf/tasks.h"

#include "recording/sample_records.h"
#include "support/array.h"

enum {
    IDLE_PID = 0,
    MISC_FORK_EXEC = 1 << 13, /* perf made the fork up, for a process that was running. */
};

/* NULL if the process has not been met. Pointers to images go stale when one is added. */
static struct task_image *find_image(const struct tasks *tasks, uint32_t pid)
{
    uint32_t index = id_map_find(&tasks->pids, pid);
    return index == NO_ID ? NULL : &tasks->images[tasks->present_images[index]];
}

static struct task_thread *thread_of(struct tasks *tasks, struct task_image *image, uint32_t tid)
{
    uint64_t key = id_pair((uint32_t)(image - tasks->images), tid);
    uint32_t number = id_map_intern(&tasks->threads, key, image->thread_count);
    if (number == image->thread_count)
        array_append(image->threads, image->thread_count,
                     (struct task_thread){.tid = tid, .start = image->end});
    return &image->threads[number];
}

static struct task_image *add_image(struct tasks *tasks, struct task_image image)
{
    uint32_t index = id_map_intern(&tasks->pids, image.pid, tasks->pid_count);
    if (index == tasks->pid_count)
        array_append(tasks->present_images, tasks->pid_count, 0);
    image.end = image.start;
    tasks->present_images[index] = array_append(tasks->images, tasks->image_count, image);
    struct task_image *added = find_image(tasks, image.pid);
    thread_of(tasks, added, image.pid);
    return added;
}

static struct task_image *image_of(struct tasks *tasks, const struct perf_record *record)
{
    struct task_image *image = find_image(tasks, record->pid);
    if (!image)
        image = add_image(tasks, (struct task_image){.pid = record->pid,
                                                     .process = tasks->image_count,
                                                     .start = record->time,
                                                     .space = address_space_create(tasks->files)});
    image->end = MAX(image->end, record->time);
    return image;
}

static void take_fork(struct tasks *tasks, const struct perf_record *record)
{
    struct task_image *parent = find_image(tasks, record->task.parent_pid);
    const char *name = parent ? thread_of(tasks, parent, record->task.parent_tid)->name : NULL;
    if (record->pid != record->task.parent_pid) {
        bool inherits = parent && !(record->misc & MISC_FORK_EXEC);
        add_image(tasks,
                  (struct task_image){.pid = record->pid,
                                      .parent_pid = record->task.parent_pid,
                                      .process = tasks->image_count,
                                      .start = record->time,
                                      .space = inherits ? address_space_fork(parent->space)
                                                        : address_space_create(tasks->files)});
    }
    thread_of(tasks, image_of(tasks, record), record->tid)->name = name;
}

static void take_name(struct tasks *tasks, const struct perf_record *record)
{
    struct task_image *image = image_of(tasks, record);
    if (record->comm.is_exec) {
        address_space_drop_caches(image->space);
        image = add_image(tasks, (struct task_image){.pid = image->pid,
                                                     .parent_pid = image->parent_pid,
                                                     .process = image->process,
                                                     .was_run = true,
                                                     .start = image->end,
                                                     .space = address_space_create(tasks->files)});
    }
    thread_of(tasks, image, record->tid)->name = g_intern_string(record->comm.name);
}

static uint32_t stack_of(const struct tasks *tasks, struct address_space *space,
                         struct perf_record *record)
{
    if (!perf_file_is_native(tasks->file))
        record->sample.registers.size = 0;
    if (!perf_record_is_in_kernel(record))
        return address_space_sample(space, record);
    if (record->pid == IDLE_PID)
        return address_space_marker(space, NO_STACK, MARKER_IDLE);
    uint32_t stack = address_space_sample(space, record);
    return stack == address_space_marker(space, NO_STACK, MARKER_KERNEL)
               ? stack
               : address_space_marker(space, stack, MARKER_KERNEL);
}

static uint64_t count_since_last(struct tasks *tasks, uint64_t counter, uint64_t count)
{
    uint32_t index = id_map_intern(&tasks->counters, counter, tasks->counter_count);
    if (index == tasks->counter_count)
        array_append(tasks->counts, tasks->counter_count, 0);
    uint64_t last = tasks->counts[index];
    tasks->counts[index] = count;
    return count - MIN(count, last);
}

static void add_sample(struct task_image *image, struct task_sample sample)
{
    if (sample.value > 0 && sample.event != NO_ID && sample.stack != NO_STACK)
        array_append(image->samples, image->sample_count, sample);
}

static void take_sample(struct tasks *tasks, uint32_t event, struct perf_record *record)
{
    const struct perf_event_attr *attributes = &tasks->file->events[event];
    struct task_image *image = image_of(tasks, record);
    const struct task_thread *thread = thread_of(tasks, image, record->tid);
    struct task_sample sample = {record->time, record->sample.period, event,
                                 (uint32_t)(thread - image->threads),
                                 stack_of(tasks, image->space, record)};
    /* The leader of a group may sample for all its members, and then brings their counts. */
    struct perf_count count;
    size_t index = 0;
    for (; perf_sample_count(attributes, &record->sample, index, &count); index++) {
        uint64_t counter = count.id ^ id_pair(attributes->inherit ? record->tid : 0, 0);
        sample.event = id_map_find(&tasks->file->events_by_id, count.id);
        sample.value = count_since_last(tasks, counter, count.value);
        add_sample(image, sample);
    }
    if (index == 0)
        add_sample(image, sample);
}

void tasks_take_record(void *context, uint32_t event, struct perf_record *record)
{
    struct tasks *tasks = context;
    tasks->origin = tasks->origin ?: record->time;
    record->time -= MIN(record->time, tasks->origin);
    tasks->end = MAX(tasks->end, record->time);
    switch (record->type) {
    case PERF_RECORD_SAMPLE:
        take_sample(tasks, event, record);
        break;
    case PERF_RECORD_MMAP:
        identify_mapping(tasks->search, tasks->file, &record->mapping);
        if (!perf_record_is_in_kernel(record))
            address_space_map(image_of(tasks, record)->space, &record->mapping);
        break;
    case PERF_RECORD_COMM:
        take_name(tasks, record);
        break;
    case PERF_RECORD_FORK:
        take_fork(tasks, record);
        break;
    case PERF_RECORD_EXIT:
        if (record->tid == record->pid)
            address_space_drop_caches(image_of(tasks, record)->space);
        break;
    case PERF_RECORD_LOST:
        tasks->lost_records += record->lost;
        break;
    case PERF_RECORD_LOST_SAMPLES:
        tasks->lost_samples += record->lost;
        break;
    case PERF_RECORD_THROTTLE:
        tasks->was_throttled = true;
        break;
    default:
        break;
    }
}

void tasks_deinit(struct tasks *tasks)
{
    for (uint32_t index = 0; index < tasks->image_count; index++) {
        address_space_destroy(tasks->images[index].space);
        g_free(tasks->images[index].threads);
        g_free(tasks->images[index].samples);
    }
    g_free(tasks->images);
    g_free(tasks->present_images);
    g_free(tasks->counts);
    id_map_deinit(&tasks->pids);
    id_map_deinit(&tasks->threads);
    id_map_deinit(&tasks->counters);
}
