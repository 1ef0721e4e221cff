#include "observer/watcher/watched.h"

#include <errno.h>
#include <signal.h>

#include "base/clock.h"
#include "base/pages.h"
#include "observer/keeper.h"
#include "observer/probes.h"
#include "observer/proc_files.h"
#include "observer/watched_file.h"
#include "observer/watcher/unsaved.h"
#include "stacks/capture.h"
#include "stacks/memory.h"

enum {
    THREAD_LIMIT = 1 << 16 /* Ends the walk of a list that an exec has replaced. */
};

static const uint64_t longest_between_writes = 30 * SECOND;

struct watched {
    int pid;
    char *process_path, *path;
    struct watcher_message start;
    struct stack_store stacks;
    struct walker *walker;
    struct probes *probes;
    uintptr_t probed_thread; /* The address of its status. */
    struct unsaved unsaved;
    bool is_denied;
    bool has_told_denial;
    bool may_write;
    bool has_moved_on;
    uint64_t last_probe;
    uint64_t next_write;
    uint64_t next_look_at_files;
    uint64_t total_written;
    uint64_t unsaved_written; /* Up to which of the process's costs, or 0. */
    uint64_t loads;
};

struct watched *watched_create(int pid, const char *folder, const struct watcher_message *message)
{
    /* Far above the ids that the image gives out itself, and unlike those of the image before. */
    static uint32_t images;
    uint32_t module_id_base = (1 + images++ % 128) << 20;
    char *file = g_build_filename(folder, message->file_name, NULL);
    struct watched *watched = g_new(struct watched, 1);
    uint64_t now = read_clock(CLOCK_MONOTONIC);
    *watched = (struct watched){
        .pid = pid,
        .process_path = file,
        .path = g_strdup_printf(RECORDING_WATCHED_FORMAT, file, message->start),
        .start = *message,
        .stacks.modules = {.pid = pid, .roots = message->roots, .last_id = module_id_base},
        .walker = pages_allocate(walker_size()),
        .probes = probes_create(pid),
        .may_write = true,
        .last_probe = now,
        .next_write = now + SECOND / 2,
        .next_look_at_files = now + 50 * MILLISECOND};
    keeper_add_process(pid);
    return watched;
}

void watched_destroy(struct watched *watched)
{
    probes_destroy(watched->probes);
    module_table_deinit(&watched->stacks.modules);
    stack_tree_deinit(&watched->stacks.tree);
    if (watched->walker)
        walker_deinit(watched->walker);
    pages_free(watched->walker, walker_size());
    unsaved_deinit(&watched->unsaved);
    g_free(watched->process_path);
    g_free(watched->path);
    g_free(watched);
}

/* A process that still takes samples will soon save them itself. */
static uint64_t unsaved_to_write(const struct watched *watched)
{
    const struct unsaved *unsaved = &watched->unsaved;
    return !unsaved->has_grown && unsaved_is_needed(unsaved, watched->process_path)
               ? unsaved->costs_copied
               : 0;
}

/* `end` may be NULL. */
static void write_all(struct watched *watched, const struct end_record *end)
{
    struct record_buffer records = {0};
    watched->total_written = probes_total(watched->probes);
    if (watched->total_written > 0) {
        module_table_put(&watched->stacks.modules, true, &records);
        record_begin(&records, RECORD_BLOCKED);
        record_put_number(&records, watched->start.start);
        record_put_number(&records, watched->last_probe - watched->start.monotonic_start);
        stack_tree_put(&watched->stacks.tree, 0, &records);
        probes_put(watched->probes, &records);
    }
    watched->unsaved_written = unsaved_to_write(watched);
    if (watched->unsaved_written)
        unsaved_put(&watched->unsaved, &records);
    if (watched->is_denied)
        record_note(&records, false, PROBES_DENIED_NOTE);
    watched->has_told_denial = watched->is_denied;
    if (end)
        record_ending(&records, end);
    if (watched->may_write)
        watched_file_write(watched->path, &records);
    record_buffer_deinit(&records);
}

void watched_write(struct watched *watched)
{
    if (probes_total(watched->probes) > watched->total_written ||
        watched->is_denied != watched->has_told_denial ||
        unsaved_to_write(watched) != watched->unsaved_written)
        write_all(watched, NULL);
}

static void catch_up(struct watched *watched, const struct process_status *status, uint64_t now)
{
    uint64_t age = now - watched->start.monotonic_start;
    /* Each write repeats all that came before, so they become rarer. */
    if (now >= watched->next_write) {
        watched->next_write = now + CLAMP(age / 8, SECOND, longest_between_writes);
        watched_write(watched);
    }
    if (status->loads != watched->loads) {
        watched->loads = status->loads;
        watched->next_look_at_files = MIN(watched->next_look_at_files, now + age / 16);
    }
    if (status->has_namespaces)
        watched->stacks.modules.roots.has_namespaces = true;
    if (now >= watched->next_look_at_files) {
        watched->next_look_at_files = now + MIN(age, 30 * SECOND);
        keeper_add_process(watched->pid);
    }
}

/* The watcher's clock stands still once --duration is over. */
static uint64_t until_deadline(const struct watched *watched, uint64_t now)
{
    return watched->start.monotonic_start +
           MIN(now - watched->start.monotonic_start, watched->start.deadline);
}

static void find_place(void *context, const struct unwind_registers *registers,
                       struct row_place *place)
{
    struct watched *watched = context;
    struct thread_status status;
    struct capture capture = {.registers = *registers, .status = &status};
    if (process_read(watched->pid, watched->probed_thread, &status, sizeof status) != 0 ||
        status.tid != place->tid)
        return;
    place->thread = status.id;
    place->stack = capture_stack(&watched->stacks, watched->walker, &capture);
    place->activity = capture.activity;
    place->region = capture.region;
}

/* Returns false if the kernel does not let us look. */
static bool probe_threads(struct watched *watched, const struct process_status *process,
                          uint64_t now)
{
    uint64_t origin = watched->start.monotonic_start - process->offset;
    probes_begin_round(watched->probes,
                       (struct probe_round){watched->last_probe - origin, now - origin,
                                            process->phase, process->slice_shift});
    struct thread_status status = {.next = process->first_thread};
    for (size_t count = 0; watched->walker && status.next && count < THREAD_LIMIT; count++) {
        watched->probed_thread = status.next;
        if (process_read(watched->pid, watched->probed_thread, &status, sizeof status) != 0)
            break;
        if (status.tid &&
            probes_look(watched->probes, (int)status.tid, find_place, watched) == PROBE_DENIED)
            return false;
    }
    return true;
}

bool watched_probe(struct watched *watched, uint64_t now)
{
    struct process_status status = {0};
    watched->unsaved.has_grown = false;
    int result = process_read(watched->pid, watched->start.status_address, &status, sizeof status);
    bool is_refused = result == -EPERM || result == -EACCES || result == -ENOSYS;
    if (result == -ESRCH || (is_refused && kill(watched->pid, 0) != 0))
        return false;
    /* It has gone on to another program, which will announce itself if it is sampled. */
    watched->has_moved_on = !is_refused && status.start != watched->start.start;
    if (watched->has_moved_on)
        return false;
    uint64_t end = until_deadline(watched, now);
    if (is_refused || (end > watched->last_probe && !probe_threads(watched, &status, end)))
        watched->is_denied = true;
    if (!is_refused)
        unsaved_copy(&watched->unsaved, watched->pid, &status,
                     watched->last_probe - watched->start.monotonic_start);
    watched->last_probe = end;
    catch_up(watched, &status, now);
    return true;
}

bool watched_is_calm(const struct watched *watched)
{
    return probes_are_calm(watched->probes);
}

void watched_end(struct watched *watched, int fatal_signal, uint64_t now)
{
    if (fatal_signal == 0 || watched->has_moved_on) {
        watched_write(watched);
        return;
    }
    struct end_record end = {.how = ENDING_SIGNAL,
                             .code = (uint32_t)fatal_signal,
                             .elapsed =
                                 until_deadline(watched, now) - watched->start.monotonic_start};
    struct proc_stat stat = {0};
    proc_read_stat(watched->pid, &stat);
    end.user_time = stat.user_time - MIN(stat.user_time, watched->start.earlier_user_time);
    end.system_time = stat.system_time - MIN(stat.system_time, watched->start.earlier_system_time);
    write_all(watched, &end);
}

void watched_stop_writing(struct watched *watched)
{
    watched->may_write = false;
}
