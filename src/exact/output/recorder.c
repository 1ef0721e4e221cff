#include "exact/output/recorder.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/utsname.h>

#include "base/clock.h"
#include "base/pages.h"
#include "base/syscall.h"
#include "exact/counting/calls.h"
#include "exact/output/compaction.h"
#include "exact/output/context_records.h"
#include "exact/output/phase_records.h"
#include "exact/runtime/failure.h"
#include "exact/runtime/files.h"
#include "exact/runtime/settings.h"
#include "exact/runtime/text.h"
#include "exact/runtime/tool.h"
#include "exact/runtime/world.h"
#include "exact/translator/deferred_counts.h"
#include "exact/translator/replay.h"
#include "recording/cache_geometry.h"
#include "recording/footprint.h"
#include "recording/rank.h"

struct recorder {
    struct lock lock;
    struct own_file file;
    struct record_buffer buffer;
    struct descriptions descriptions;
    struct context_records contexts;
    uint64_t image_offset;
    uint64_t repeated_size; /* Of the records since the last compaction that it would merge. */
    uint64_t monotonic_start;
    struct rusage usage_at_start;
    struct footprint_meter footprint;
    bool awaits_counts; /* The buffer has contexts, and not the counts that they add up to. */
    bool has_ended;
    bool is_stopped; /* By --duration. What is collected from then on is dropped. */
    struct phase_times times;
};

/* The environment is read once, since the program may overwrite it before it forks. */
static void record_own_rank(struct record_buffer *buffer)
{
    static struct rank rank;
    static bool is_rank, is_known;
    if (!is_known)
        is_rank = find_rank(program.environment, program.executable, &rank);
    is_known = true;
    if (is_rank)
        record_rank(buffer, rank.number, rank.world_size, rank.job);
}

static void record_simulated_caches(struct record_buffer *buffer)
{
    if (!settings.caches[0])
        return;
    char text[256];
    text_format(text, sizeof text, SIMULATED_CACHES_NOTE "%s: --I1=%s --D1=%s --LL=%s",
                settings.has_bursts ? ", in bursts" : "", settings.caches[0], settings.caches[1],
                settings.caches[2]);
    record_note(buffer, false, text);
}

void recorder_begin(struct process *process, const char *file)
{
    struct recorder *recorder = must_map(sizeof *recorder);
    struct utsname system = {0};
    raw_syscall(SYS_uname, &system);
    own_file_init(&recorder->file, file, text_file_name(system.nodename));
    recorder->image_offset = recorder->file.size;
    recorder->monotonic_start = read_clock(CLOCK_MONOTONIC);
    raw_syscall(SYS_getrusage, RUSAGE_SELF, &recorder->usage_at_start);
    if (!settings.dump_writer)
        footprint_start(&recorder->footprint);

    struct image_record image = {
        .host = system.nodename,
        .executable = program.executable,
        .pid = process->pid,
        .parent_pid = (uint32_t)raw_syscall(SYS_getppid),
        .start = read_clock(CLOCK_REALTIME),
        .arguments = program.arguments,
    };
    record_image(&recorder->buffer, &image);
    record_metrics(&recorder->buffer, event_names, event_count);
    record_own_rank(&recorder->buffer);
    record_simulated_caches(&recorder->buffer);
    phase_names_put(&phase_names, true, &recorder->buffer);
    own_file_append(&recorder->file, &recorder->buffer);
    process->recorder = recorder;
    if (recorder_is_past_deadline())
        recorder_end(process, ENDING_STOPPED, 0);
}

void recorder_destroy(struct process *process)
{
    struct recorder *recorder = process->recorder;
    if (!recorder)
        return;
    record_buffer_deinit(&recorder->buffer);
    descriptions_deinit(&recorder->descriptions);
    context_records_deinit(&recorder->contexts);
    pages_free(recorder, sizeof *recorder);
}

const char *recorder_file(const struct process *process)
{
    return process->recorder->file.paths.path;
}

static void read_thread_name(const struct thread *thread, char name[THREAD_NAME_SIZE])
{
    /* A thread ends while the others run, and an open file would shift their next descriptor. */
    if (thread->tid == raw_syscall(SYS_gettid)) {
        raw_syscall(SYS_prctl, PR_GET_NAME, name);
        return;
    }
    char path[64];
    text_format(path, sizeof path, "/proc/%lu/task/%lu/comm", (uint64_t)thread->process->pid,
                (uint64_t)thread->tid);
    int descriptor = file_open(path, O_RDONLY);
    long length = raw_syscall(SYS_read, descriptor, name, THREAD_NAME_SIZE);
    file_close(descriptor);
    name[length > 0 ? length - 1 : 0] = '\0';
}

static void describe_thread(struct recorder *recorder, struct thread *thread)
{
    char name[THREAD_NAME_SIZE] = {0};
    read_thread_name(thread, name);
    if (thread->is_described && text_equal(name, thread->name))
        return;
    memcpy(thread->name, name, sizeof name);
    thread->is_described = true;
    record_thread(&recorder->buffer,
                  &(struct thread_record){thread->number, thread->tid, name, thread->start});
}

static void put_counts(struct recorder *recorder, struct thread *thread, uint32_t slot_count)
{
    struct record_buffer *buffer = &recorder->buffer;
    size_t size_before = buffer->size;
    record_begin(buffer, RECORD_COUNTS);
    record_put_number(buffer, thread_in_phase(thread));
    record_put_number(buffer, 0); /* The part. */
    uint64_t base = counters_base();
    uint64_t last_id = 0;
    uint64_t *values = thread->counters;
    for (uint32_t slot = 0; (slot = next_counted(values, slot, slot_count)) < slot_count; slot++) {
        record_put_signed(buffer, (int64_t)(base + slot - last_id));
        record_put_signed(buffer, (int64_t)values[slot]);
        values[slot] = 0;
        last_id = base + slot;
    }
    record_end(buffer);
    recorder->repeated_size += buffer->size - size_before;
}

static void put_contexts(struct recorder *recorder, struct thread *thread)
{
    bool had_merged = recorder->contexts.has_merged;
    recorder->repeated_size += context_records_put(&recorder->contexts, &recorder->descriptions,
                                                   &recorder->buffer, thread);
    if (recorder->contexts.has_merged && !had_merged) {
        char text[256];
        text_format(text, sizeof text,
                    "The program has more than %lu calling contexts. Later ones that cost little "
                    "are merged into their callers.",
                    settings.context_limit);
        record_note(&recorder->buffer, true, text);
    }
}

void recorder_collect(struct thread *thread)
{
    struct recorder *recorder = thread->process->recorder;
    calls_pause(thread);
    /* A thread that has not started has counted nothing, and may have no recorder yet. */
    if (!recorder || thread->events[EVENT_INSTRUCTIONS] == 0) {
        tallies_drop(&thread->contexts);
        return;
    }
    lock_take(&recorder->lock);
    describe_thread(recorder, thread);
    lock_release(&recorder->lock);
    deferred_settle(thread);
    replay_all(thread);
    tell_tools(collecting, thread);
    lock_take(&recorder->lock);
    put_contexts(recorder, thread);
    tallies_clear(&thread->contexts);
    uint32_t slot_count = counters_in_use();
    describe_counters(&recorder->descriptions, &recorder->buffer, thread->counters, slot_count);
    put_counts(recorder, thread, slot_count);
    lock_release(&recorder->lock);
}

void recorder_collect_contexts(struct thread *thread)
{
    struct recorder *recorder = thread->process->recorder;
    calls_pause(thread);
    replay_all(thread);
    lock_take(&recorder->lock);
    describe_thread(recorder, thread);
    put_contexts(recorder, thread);
    recorder->awaits_counts = true;
    lock_release(&recorder->lock);
    tallies_rewind(&thread->contexts);
    calls_resume(thread);
}

struct record_buffer *recorder_borrow(struct process *process)
{
    lock_take(&process->recorder->lock);
    return &process->recorder->buffer;
}

void recorder_describe_ahead(const struct thread *thread)
{
    struct recorder *recorder = thread->process->recorder;
    lock_take(&recorder->lock);
    if (!recorder->has_ended) {
        describe_counters(&recorder->descriptions, &recorder->buffer, thread->counters,
                          counters_in_use());
        if (!recorder->awaits_counts)
            own_file_append(&recorder->file, &recorder->buffer);
    }
    lock_release(&recorder->lock);
}

struct descriptions *recorder_descriptions(struct process *process)
{
    return &process->recorder->descriptions;
}

void recorder_note_repeats(struct process *process, size_t size)
{
    process->recorder->repeated_size += size;
}

void recorder_give_back(struct process *process)
{
    lock_release(&process->recorder->lock);
}

void recorder_warn(struct process *process, const char *format, ...)
{
    char text[MESSAGE_LIMIT];
    va_list values;
    va_start(values, format);
    text_format_list(text, sizeof text, format, values);
    va_end(values);
    lock_take(&process->recorder->lock);
    record_note(&process->recorder->buffer, true, text);
    lock_release(&process->recorder->lock);
}

static uint64_t elapsed(const struct recorder *recorder)
{
    return read_clock(CLOCK_MONOTONIC) - recorder->monotonic_start;
}

uint64_t recorder_uptime(const struct process *process)
{
    return elapsed(process->recorder);
}

void recorder_collect_process(const struct process *process)
{
    for (struct thread *thread = world_first_thread(); thread; thread = thread->next) {
        if (thread->process == process) {
            recorder_collect(thread);
            calls_resume(thread);
        }
    }
    process->recorder->awaits_counts = false;
}

void recorder_change_phase(struct process *process, uint32_t phase, bool is_entry)
{
    struct recorder *recorder = process->recorder;
    lock_take(&recorder->lock);
    phase_names_put(&phase_names, false, &recorder->buffer);
    phase_times_advance(&recorder->times, elapsed(recorder));
    present_phase = phase;
    recorder->times.phases[phase].entries += is_entry;
    lock_release(&recorder->lock);
}

bool recorder_is_past_deadline(void)
{
    return settings.deadline && read_clock(CLOCK_REALTIME) >= settings.deadline;
}

bool recorder_has_ended(const struct process *process)
{
    return process->recorder->has_ended;
}

/* Callgrind's files have no place for it. */
static void put_footprint(struct recorder *recorder)
{
    if (settings.dump_writer)
        return;
    size_t size_before = recorder->buffer.size;
    footprint_measure(&recorder->footprint, elapsed(recorder));
    record_footprint(&recorder->buffer, &recorder->footprint);
    recorder->repeated_size += recorder->buffer.size - size_before;
}

static void write_progress(struct recorder *recorder, bool may_compact)
{
    lock_take(&recorder->lock);
    if (recorder->is_stopped)
        recorder->buffer.size = 0;
    if (!recorder->has_ended && !recorder->awaits_counts) {
        phase_times_put(&recorder->times, elapsed(recorder), &recorder->buffer);
        put_footprint(recorder);
        record_progress(&recorder->buffer, elapsed(recorder));
        own_file_append(&recorder->file, &recorder->buffer);
        if (may_compact && recorder->repeated_size > recorder->file.size / 3) {
            compact_counts(&recorder->file, recorder->image_offset);
            recorder->repeated_size = 0;
        }
    }
    lock_release(&recorder->lock);
}

void recorder_write(struct process *process)
{
    write_progress(process->recorder, false);
}

void recorder_checkpoint(struct process *process)
{
    write_progress(process->recorder, !settings.dump_writer);
}

static uint64_t nanoseconds_between(struct timeval earlier, struct timeval later)
{
    return timeval_nanoseconds(later) - timeval_nanoseconds(earlier);
}

void recorder_end(struct process *process, enum ending how, uint32_t code)
{
    struct recorder *recorder = process->recorder;
    if (recorder->is_stopped)
        return;
    struct rusage usage = {0};
    raw_syscall(SYS_getrusage, RUSAGE_SELF, &usage);
    struct end_record end = {how,
                             code,
                             elapsed(recorder),
                             nanoseconds_between(recorder->usage_at_start.ru_utime, usage.ru_utime),
                             nanoseconds_between(recorder->usage_at_start.ru_stime, usage.ru_stime),
                             0};
    lock_take(&recorder->lock);
    phase_times_put(&recorder->times, end.elapsed, &recorder->buffer);
    put_footprint(recorder);
    record_ending(&recorder->buffer, &end);
    own_file_append(&recorder->file, &recorder->buffer);
    recorder->has_ended = how != ENDING_NONE;
    recorder->is_stopped = how == ENDING_STOPPED;
    lock_release(&recorder->lock);
}
