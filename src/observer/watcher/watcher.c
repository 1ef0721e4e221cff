#include "observer/watcher/watcher.h"

#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/local_socket.h"
#include "observer/proc_files.h"
#include "observer/watcher/watched.h"
#include "stacks/memory.h"

/* After a round of probes the watcher rests so many times as long as the round took: the least at
 * the start, and the most from about four seconds on. */
enum {
    LEAST_REST = 50,
    MOST_REST = 500,
    CALM_FACTOR = 3, /* Rounds are so much rarer while they find nothing new. */
};

static const uint64_t shortest_interval = 4 * MILLISECOND;
static const uint64_t steady_interval = 100 * MILLISECOND;
static const uint64_t longest_interval = 500 * MILLISECOND;

struct watcher {
    char *folder;
    char *name;
    int socket;
    GHashTable *watched; /* By pid. */
    struct outside *outside;
    uint64_t start;
    uint64_t next_round;
    uint64_t typical_cost;
    int write_failure;
};

struct watcher *watcher_create(const struct outside_settings *settings)
{
    g_autofree char *unique = g_uuid_string_random();
    g_autofree char *name = g_strconcat("sonde-", unique, NULL);
    int listener = local_socket_listen(name, SOCK_SEQPACKET);
    process_reading_prepare();
    struct watcher *watcher = g_new(struct watcher, 1);
    *watcher = (struct watcher){
        .folder = g_strdup(settings->profile),
        .name = listener < 0 ? NULL : g_steal_pointer(&name),
        .outside = outside_create(settings),
        .socket = listener,
        .watched = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)watched_destroy),
        .start = read_clock(CLOCK_MONOTONIC)};
    return watcher;
}

void watcher_destroy(struct watcher *watcher)
{
    if (watcher->socket >= 0)
        close(watcher->socket);
    g_hash_table_unref(watcher->watched);
    outside_destroy(watcher->outside);
    g_free(watcher->folder);
    g_free(watcher->name);
    g_free(watcher);
}

const char *watcher_name(const struct watcher *watcher)
{
    return watcher->name;
}

struct outside *watcher_outside(const struct watcher *watcher)
{
    return watcher->outside;
}

/* In a pid namespace, the message's id is not the one that holds here. */
static bool follow_static_program(struct watcher *watcher, int pid,
                                  const struct watcher_message *message)
{
    int task = message->task ?: pid;
    struct proc_stat child;
    struct proc_status thread;
    if (message->kind == MESSAGE_STATIC_CHILD)
        return proc_read_stat(task, &child) && child.parent == pid &&
               outside_follow_child(watcher->outside, task);
    return proc_read_status(task, &thread) && thread.process == pid &&
           outside_follow_exec(watcher->outside, pid, task);
}

static void obey(struct watcher *watcher, int pid, const struct watcher_message *message)
{
    struct watched *known = g_hash_table_lookup(watcher->watched, GINT_TO_POINTER(pid));
    if (message->kind == MESSAGE_STARTED) {
        outside_note_sampler(watcher->outside, pid);
        if (known) /* Its image before an exec. */
            watched_write(known);
        g_hash_table_insert(watcher->watched, GINT_TO_POINTER(pid),
                            watched_create(pid, watcher->folder, message));
    } else if (message->kind == MESSAGE_CANNOT_WRITE) {
        watcher->write_failure = message->error;
        if (known)
            watched_stop_writing(known);
    }
}

static void receive(struct watcher *watcher, int link, int pid)
{
    enum {
        PATIENCE_IN_MILLISECONDS = 1000
    };
    struct watcher_message message;
    if (poll(&(struct pollfd){.fd = link, .events = POLLIN}, 1, PATIENCE_IN_MILLISECONDS) <= 0 ||
        read(link, &message, sizeof message) != sizeof message)
        return;
    message.file_name[sizeof message.file_name - 1] = '\0';
    if (message.kind != MESSAGE_STATIC_EXEC && message.kind != MESSAGE_STATIC_CHILD) {
        if (!strchr(message.file_name, '/'))
            obey(watcher, pid, &message);
    } else if (follow_static_program(watcher, pid, &message)) {
        send(link, "", 1, MSG_NOSIGNAL);
    }
}

static void receive_all(struct watcher *watcher)
{
    for (int link, pid; (link = local_socket_accept(watcher->socket, &pid)) >= 0; close(link))
        receive(watcher, link, pid);
}

static void probe_all(struct watcher *watcher, int child, uint64_t now)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, watcher->watched);
    for (void *pid, *watched; g_hash_table_iter_next(&each, &pid, &watched);) {
        if (watched_probe(watched, now))
            continue;
        watched_write(watched);
        /* The child stays, for the record of how it died. */
        if (GPOINTER_TO_INT(pid) != child)
            g_hash_table_iter_remove(&each);
    }
}

static bool are_all_calm(const struct watcher *watcher)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, watcher->watched);
    for (void *watched; g_hash_table_iter_next(&each, NULL, &watched);) {
        if (!watched_is_calm(watched))
            return false;
    }
    return outside_is_calm(watcher->outside) &&
           (g_hash_table_size(watcher->watched) > 0 || !outside_is_empty(watcher->outside));
}

/* Short runs need frequent probes, and long ones a watcher that takes no noticeable share of a
 * processor. The randomness keeps it out of step with the program. */
static void run_round(struct watcher *watcher, int child, uint64_t now)
{
    uint64_t cpu = read_clock(CLOCK_THREAD_CPUTIME_ID);
    probe_all(watcher, child, now);
    outside_probe(watcher->outside);
    uint64_t cost = read_clock(CLOCK_THREAD_CPUTIME_ID) - cpu;
    receive_all(watcher);
    outside_charge_unseen(watcher->outside);
    /* An average, so that a costly place is not followed by a longer gap than a cheap one. */
    watcher->typical_cost = (15 * watcher->typical_cost + cost) / 16;
    uint64_t age = now - watcher->start;
    uint64_t rest = MIN(LEAST_REST + age / (10 * MILLISECOND), MOST_REST) * watcher->typical_cost;
    uint64_t interval = CLAMP(age / 100, shortest_interval, steady_interval);
    if (are_all_calm(watcher))
        interval *= CALM_FACTOR;
    interval = CLAMP(rest, interval, longest_interval);
    watcher->next_round = now + (uint64_t)((double)interval * g_random_double_range(0.75, 1.25));
}

void watcher_work(struct watcher *watcher, int pid, int descriptor)
{
    struct pollfd sources[] = {{.fd = descriptor, .events = POLLIN},
                               {.fd = watcher->socket, .events = POLLIN},
                               {.events = POLLIN}};
    while (sources[0].revents == 0) {
        if (sources[1].revents != 0)
            receive_all(watcher);
        if (!outside_is_empty(watcher->outside))
            outside_drain(watcher->outside);
        uint64_t now = read_clock(CLOCK_MONOTONIC);
        if (now >= watcher->next_round)
            run_round(watcher, pid, now);
        if (pid == NO_CHILD && outside_is_empty(watcher->outside))
            return;
        struct outside_wait rings = outside_wait(watcher->outside);
        sources[2].fd = rings.descriptor;
        struct timespec wait = {.tv_nsec = (long)MIN(watcher->next_round - now, rings.time)};
        ppoll(sources, G_N_ELEMENTS(sources), &wait, NULL);
    }
}

int watcher_finish(struct watcher *watcher, int pid, int fatal_signal)
{
    uint64_t now = read_clock(CLOCK_MONOTONIC);
    receive_all(watcher);
    close(watcher->socket);
    watcher->socket = -1;
    probe_all(watcher, pid, now);
    GHashTableIter each;
    g_hash_table_iter_init(&each, watcher->watched);
    for (void *key, *watched; g_hash_table_iter_next(&each, &key, &watched);) {
        if (GPOINTER_TO_INT(key) == pid)
            watched_end(watched, fatal_signal, now);
        else
            watched_write(watched);
    }
    int failure = outside_finish(watcher->outside);
    return watcher->write_failure ?: failure;
}
