#include "observer/watched.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "observer/keeper.h"
#include "observer/probes.h"
#include "observer/unsaved.h"
#include "observer/watched_file.h"
#include "stacks/memory.h"

static const uint64_t longest_between_writes = 30 * SECOND;

struct watched {
    int pid;
    char *process_path, *path;
    struct watcher_message start;
    struct probes *probes;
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
    *watched =
        (struct watched){.pid = pid,
                         .process_path = file,
                         .path = g_strdup_printf(RECORDING_WATCHED_FORMAT, file, message->start),
                         .start = *message,
                         .probes = probes_create(pid, &message->roots, module_id_base),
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
    if (watched->total_written > 0)
        probes_put(watched->probes, watched->start.start,
                   watched->last_probe - watched->start.monotonic_start, &records);
    watched->unsaved_written = unsaved_to_write(watched);
    if (watched->unsaved_written)
        unsaved_put(&watched->unsaved, &records);
    if (watched->is_denied)
        record_note(&records, false,
                    "This system lets no process look at another (ptrace is denied), so blocked "
                    "time has no callers.");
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
        probes_expect_namespaces(watched->probes);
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
    struct probe_round round = {&status, watched->last_probe - watched->start.monotonic_start,
                                until_deadline(watched, now) - watched->start.monotonic_start};
    if (is_refused || (round.elapsed > round.previous && !probes_take(watched->probes, &round)))
        watched->is_denied = true;
    if (!is_refused)
        unsaved_copy(&watched->unsaved, watched->pid, &status, round.previous);
    watched->last_probe = until_deadline(watched, now);
    catch_up(watched, &status, now);
    return true;
}

bool watched_is_calm(const struct watched *watched)
{
    return probes_are_calm(watched->probes);
}

static void read_cpu_times(const struct watched *watched, struct end_record *end)
{
    enum {
        USER_TIME_FIELD = 11 /* Counting from the state, which follows the name. */
    };
    g_autofree char *path = g_strdup_printf("/proc/%d/stat", watched->pid);
    g_autofree char *line = NULL;
    if (!g_file_get_contents(path, &line, NULL, NULL) || !strrchr(line, ')'))
        return;
    g_auto(GStrv) fields = g_strsplit(strrchr(line, ')') + 2, " ", -1);
    if (g_strv_length(fields) <= USER_TIME_FIELD + 1)
        return;
    uint64_t tick = SECOND / (uint64_t)sysconf(_SC_CLK_TCK);
    uint64_t user = tick * g_ascii_strtoull(fields[USER_TIME_FIELD], NULL, 10);
    uint64_t system = tick * g_ascii_strtoull(fields[USER_TIME_FIELD + 1], NULL, 10);
    end->user_time = user - MIN(user, watched->start.earlier_user_time);
    end->system_time = system - MIN(system, watched->start.earlier_system_time);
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
    read_cpu_times(watched, &end);
    write_all(watched, &end);
}

void watched_stop_writing(struct watched *watched)
{
    watched->may_write = false;
}
