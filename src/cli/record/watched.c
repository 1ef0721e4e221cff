#include "cli/record/watched.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/record/binaries.h"
#include "cli/record/probes.h"
#include "recording/reader.h"
#include "sampler/kernel.h"
#include "sampler/stacks/memory.h"

struct watched {
    int pid;
    char *path;
    struct watcher_message start;
    struct probes *probes;
    bool is_denied;
    bool has_told_denial;
    bool may_write;
    bool has_died;
    uint64_t last_probe;
    uint64_t next_write;
    uint64_t next_look_at_files;
    uint64_t total_written;
    uint64_t rewrites;
};

struct watched *watched_create(int pid, const char *folder, const struct watcher_message *message)
{
    /* Far above the ids that the image gives out itself, and unlike those of the image before. */
    static uint32_t images;
    uint32_t module_id_base = (1 + images++ % 128) << 20;
    struct watched *watched = g_new(struct watched, 1);
    uint64_t now = read_clock(CLOCK_MONOTONIC);
    *watched = (struct watched){.pid = pid,
                                .path = g_build_filename(folder, message->file_name, NULL),
                                .start = *message,
                                .probes = probes_create(pid, &message->roots, module_id_base),
                                .may_write = true,
                                .last_probe = now,
                                .next_write = now + SECOND / 2,
                                .next_look_at_files = now + 50 * MILLISECOND};
    hold_binaries_of(pid);
    return watched;
}

void watched_destroy(struct watched *watched)
{
    probes_destroy(watched->probes);
    g_free(watched->path);
    g_free(watched);
}

/* A process that is killed while it writes leaves half a record, and nothing can follow that. */
static bool ends_cleanly(const char *path)
{
    g_autofree char *contents = NULL;
    size_t size;
    if (!g_file_get_contents(path, &contents, &size, NULL))
        return false;
    struct byte_reader file = bytes_reader(contents, size);
    uint32_t version;
    struct record record;
    enum record_verdict verdict =
        recording_read_header(&file, &version) == HEADER_GOOD ? RECORD_GOOD : RECORD_TORN;
    while (verdict == RECORD_GOOD)
        verdict = recording_read_record(&file, &record);
    return verdict == RECORD_NONE_LEFT;
}

/* One write to a file in append mode does not mix with the process's own. */
static void append(struct watched *watched, struct record_buffer *records)
{
    if (watched->has_died && watched->may_write)
        watched->may_write = ends_cleanly(watched->path);
    int descriptor = watched->may_write ? open(watched->path, O_WRONLY | O_APPEND | O_CLOEXEC) : -1;
    struct stat before;
    if (descriptor >= 0 && fstat(descriptor, &before) == 0 &&
        record_buffer_write(records, descriptor) != 0) {
        watched->may_write = false;
        if (watched->has_died && ftruncate(descriptor, before.st_size) == 0)
            watched->may_write = true;
    }
    if (descriptor >= 0)
        close(descriptor);
    record_buffer_deinit(records);
}

void watched_write(struct watched *watched)
{
    struct record_buffer records = {0};
    uint64_t total = probes_total(watched->probes);
    /* The process may have rewritten its file as it exited. */
    if (total > (watched->has_died ? 0 : watched->total_written))
        probes_put(watched->probes, watched->start.start,
                   watched->last_probe - watched->start.monotonic_start, &records);
    if (watched->is_denied && (watched->has_died || !watched->has_told_denial))
        record_note(&records, false,
                    "This system lets no process look at another (ptrace is denied), so blocked "
                    "time has no callers.");
    watched->has_told_denial = watched->is_denied;
    watched->total_written = total;
    if (records.size > 0)
        append(watched, &records);
}

static void catch_up(struct watched *watched, const struct process_status *status, uint64_t now)
{
    uint64_t age = now - watched->start.monotonic_start;
    if (status->rewrites != watched->rewrites) {
        watched->rewrites = status->rewrites;
        watched->total_written = watched->next_write = 0;
    }
    /* Each write repeats all that came before, so they become ever rarer. */
    if (now >= watched->next_write) {
        watched->next_write = now + MAX(SECOND, age / 8);
        watched_write(watched);
    }
    if (now >= watched->next_look_at_files) {
        watched->next_look_at_files = now + MIN(age, 30 * SECOND);
        hold_binaries_of(watched->pid);
    }
}

bool watched_probe(struct watched *watched, uint64_t now)
{
    struct process_status status = {0};
    int result = process_read(watched->pid, watched->start.status_address, &status, sizeof status);
    bool is_refused = result == -EPERM || result == -EACCES || result == -ENOSYS;
    watched->has_died = result == -ESRCH || (is_refused && kill(watched->pid, 0) != 0);
    if (watched->has_died)
        return false;
    if (!is_refused && status.start != watched->start.start) {
        /* It has gone on to another program, which will announce itself if it is sampled. */
        watched->may_write = false;
        return false;
    }
    if (is_refused || !probes_take(watched->probes, status.first_thread, now - watched->last_probe))
        watched->is_denied = true;
    watched->last_probe = now;
    catch_up(watched, &status, now);
    return true;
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
    watched->has_died = true;
    watched_write(watched);
    if (fatal_signal == 0)
        return;
    struct end_record end = {.how = ENDING_SIGNAL,
                             .code = (uint32_t)fatal_signal,
                             .elapsed = now - watched->start.monotonic_start};
    read_cpu_times(watched, &end);
    struct record_buffer records = {0};
    record_ending(&records, &end);
    append(watched, &records);
}

void watched_stop_writing(struct watched *watched)
{
    watched->may_write = false;
}
