#include "observer/outside/outside.h"

#include <errno.h>
#include <unistd.h>

#include "observer/outside/description.h"
#include "observer/outside/families.h"
#include "observer/outside/mappings.h"
#include "observer/outside/process.h"

/* Waking costs more than a sample does, so frequent ones are taken in batches. At the default rate
 * a ring lasts far longer. */
static const uint64_t batch_time = 8 * MILLISECOND;

struct outside {
    struct outside_run run;
    GHashTable *processes; /* By pid. */
    uint64_t last_news;
    bool is_busy;
};

struct outside *outside_create(const struct outside_settings *settings)
{
    uint64_t now = read_clock(CLOCK_REALTIME);
    struct outside *outside = g_new(struct outside, 1);
    *outside = (struct outside){
        .run = {.settings = *settings,
                .monotonic_origin =
                    read_clock(CLOCK_MONOTONIC) - (now - MIN(now, settings->origin)),
                .files = mapped_files_create(open_mapped_file, NULL),
                .births = g_array_new(false, false, sizeof(struct birth)),
                .families = g_ptr_array_new_with_free_func((GDestroyNotify)family_destroy),
                .job_names = g_ptr_array_new_with_free_func(g_free)},
        .processes =
            g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)outside_process_destroy)};
    rings_init(&outside->run.rings);
    return outside;
}

void outside_destroy(struct outside *outside)
{
    g_hash_table_unref(outside->processes);
    g_ptr_array_unref(outside->run.families);
    rings_deinit(&outside->run.rings);
    mapped_files_destroy(outside->run.files);
    g_array_unref(outside->run.births);
    g_ptr_array_unref(outside->run.job_names);
    g_free(outside);
}

static struct outside_process *find_process(const struct outside *outside, int pid)
{
    return g_hash_table_lookup(outside->processes, GINT_TO_POINTER(pid));
}

static bool is_past_duration(const struct outside_run *run)
{
    return run->settings.duration && run_time(run) >= run->settings.duration;
}

static bool add_process(struct outside *outside, struct birth birth, int waiting_tid)
{
    const struct outside_process *known = find_process(outside, birth.pid);
    /* Attached to a shell, sonde is among its children. */
    if ((known && !outside_process_is_over(known)) || birth.pid == getpid() ||
        is_past_duration(&outside->run))
        return true;
    const struct outside_process *parent = find_process(outside, birth.parent);
    int cause;
    struct outside_process *process =
        outside_process_create(&outside->run, birth, parent, waiting_tid, &cause);
    if (process)
        g_hash_table_insert(outside->processes, GINT_TO_POINTER(birth.pid), process);
    else
        families_miss(&outside->run, birth);
    if (!process && parent && outside_process_image(parent) && cause != ESRCH)
        describe_denial(outside_process_image(parent), birth.pid);
    return process != NULL;
}

static gboolean is_over(void *pid, void *process, void *unused)
{
    (void)pid, (void)unused;
    return outside_process_is_over(process);
}

static void catch_up(struct outside *outside)
{
    GArray *births = outside->run.births;
    for (unsigned index = 0; index < births->len; index++)
        add_process(outside, g_array_index(births, struct birth, index), 0);
    g_array_set_size(births, 0);
    g_hash_table_foreach_remove(outside->processes, is_over, NULL);
}

static bool follow(struct outside *outside, int pid, bool is_new, int waiting_tid)
{
    /* A record may say that the process is no longer what it was. */
    outside_drain(outside);
    struct birth birth = {.pid = pid, .is_new = is_new, .time = run_time(&outside->run)};
    bool is_followed = add_process(outside, birth, waiting_tid);
    catch_up(outside);
    return is_followed;
}

bool outside_attach(struct outside *outside, int pid)
{
    return follow(outside, pid, false, 0);
}

bool outside_follow_child(struct outside *outside, int pid)
{
    return follow(outside, pid, true, 0);
}

bool outside_follow_exec(struct outside *outside, int pid, int tid)
{
    return follow(outside, pid, false, tid);
}

struct outside_wait outside_wait(const struct outside *outside)
{
    const struct outside_run *run = &outside->run;
    uint64_t now = run_time(run), duration = run->settings.duration;
    uint64_t left =
        duration && !outside_is_empty(outside) ? duration - MIN(duration, now) : UINT64_MAX;
    return outside->is_busy ? (struct outside_wait){-1, MIN(left, batch_time)}
                            : (struct outside_wait){run->rings.poll, left};
}

static void stop_all(struct outside *outside)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, outside->processes);
    for (void *process; g_hash_table_iter_next(&each, NULL, &process);)
        outside_process_stop(process);
    g_hash_table_remove_all(outside->processes);
    g_array_set_size(outside->run.births, 0);
    families_charge(&outside->run, true);
}

void outside_drain(struct outside *outside)
{
    g_autoptr(GPtrArray) processes = rings_with_news(&outside->run.rings);
    for (unsigned index = 0; index < processes->len; index++)
        outside_process_drain(processes->pdata[index]);
    catch_up(outside);
    if (is_past_duration(&outside->run))
        stop_all(outside);
    uint64_t now = run_time(&outside->run);
    bool is_frequent =
        processes->len > 0 && (outside->is_busy || now < outside->last_news + batch_time);
    outside->is_busy =
        is_frequent && !outside->run.settings.rate && now >= outside->run.alert_until;
    outside->last_news = processes->len > 0 ? now : outside->last_news;
}

void outside_probe(struct outside *outside)
{
    g_autoptr(GList) pids = g_hash_table_get_keys(outside->processes);
    for (const GList *pid = pids; pid; pid = pid->next) {
        struct outside_process *process = g_hash_table_lookup(outside->processes, pid->data);
        if (process)
            outside_process_probe(process);
        /* A round can take longer than a ring lasts. */
        outside_drain(outside);
    }
}

void outside_note_sampler(struct outside *outside, int pid)
{
    families_share(&outside->run, pid);
}

void outside_charge_unseen(struct outside *outside)
{
    families_charge(&outside->run, false);
}

bool outside_is_calm(const struct outside *outside)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, outside->processes);
    for (void *process; g_hash_table_iter_next(&each, NULL, &process);) {
        const struct outside_image *image = outside_process_image(process);
        if (image && !probes_are_calm(image->probes))
            return false;
    }
    return true;
}

bool outside_is_empty(const struct outside *outside)
{
    return g_hash_table_size(outside->processes) == 0;
}

int outside_finish(struct outside *outside)
{
    outside_drain(outside);
    stop_all(outside);
    return outside->run.write_failure;
}
