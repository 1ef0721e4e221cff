#include "observer/keeper.h"

#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "base/local_socket.h"
#include "base/sandbox.h"
#include "base/text.h"
#include "observer/binary_copies.h"
#include "observer/proc_files.h"
#include "recording/keeper_link.h"
#include "recording/rank.h"
#include "symbols/held_files.h"

/* In milliseconds. */
enum {
    COPYING_INTERVAL = 1000,
    /* Other ranks than the first wait up to so much longer, and then mostly find the work done. */
    LONGEST_HEAD_START = 3000,
    SHORTEST_SEARCH_INTERVAL = 20,
    SENDER_PATIENCE = 1000,
};

static struct {
    char *name;
    int listener;
    int program;
    GThread *thread;
    int must_end;
    gint64 start;
    struct binary_copies copies;
} keeper = {.listener = -1};

static gint64 age(void)
{
    return (g_get_monotonic_time() - keeper.start) / 1000;
}

void keeper_add_descriptor(int descriptor)
{
    g_autofree char *path = held_file_origin(descriptor);
    if (is_system_path(path) && is_at_its_path(descriptor))
        close(descriptor);
    else if (symbols_hold_file(descriptor))
        binary_copies_add(&keeper.copies, descriptor);
}

void keeper_add_file(const char *path)
{
    int descriptor =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (descriptor >= 0)
        keeper_add_descriptor(descriptor);
}

/* `kind` is as in /proc/PID/ns. */
static bool shares_namespace(int pid, const char *kind)
{
    g_autofree char *name = g_strconcat("ns/", kind, NULL);
    g_autofree char *theirs = proc_link(pid, name);
    g_autofree char *ours = proc_link(getpid(), name);
    return !theirs || g_strcmp0(theirs, ours) == 0;
}

/* `mapping` is an offset, device, inode and path. This spares the file server a second look. */
static bool is_new_mapping(const char *mapping)
{
    static GMutex lock;
    static GHashTable *seen;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    if (!seen)
        seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return g_hash_table_add(seen, g_strdup(mapping));
}

void keeper_add_process(int pid)
{
    g_autofree char *maps = proc_text(pid, "maps");
    if (!maps)
        return;
    g_autofree char *root = shares_namespace(pid, "mnt") ? NULL : proc_path(pid, "root");
    /* The paths there start at the top of the process's mounts, which a chroot is below. */
    g_autofree char *top = root ? g_file_read_link(root, NULL) : NULL;
    char *rest = NULL;
    for (char *line = strtok_r(maps, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        const char *code = strstr(line, " r-xp ");
        const char *path = strchr(line, '/');
        if (!code || !path || (!root && is_system_path(path)) || !is_new_mapping(code))
            continue;
        g_autofree char *from_here =
            g_strconcat(root ?: "", "/", top ? text_after(path, top) ?: path : path, NULL);
        keeper_add_file(from_here);
    }
}

/* A process in a network namespace of its own can reach no socket here, and must be looked for. */
static void add_isolated_processes(int program)
{
    g_autoptr(GArray) family = g_array_new(false, false, sizeof program);
    g_array_append_val(family, program);
    for (unsigned index = 0; index < family->len; index++) {
        int pid = g_array_index(family, int, index);
        if (!shares_namespace(pid, "net"))
            keeper_add_process(pid);
        g_autoptr(GArray) children = proc_children(pid);
        g_array_append_vals(family, children->data, children->len);
    }
}

static bool becomes_readable(int descriptor, gint64 milliseconds)
{
    return poll(&(struct pollfd){.fd = descriptor, .events = POLLIN}, 1, (int)milliseconds) > 0;
}

void keeper_catch_up(void)
{
    static GMutex lock;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    for (int link; (link = local_socket_accept(keeper.listener, NULL)) >= 0; close(link)) {
        int descriptor = becomes_readable(link, SENDER_PATIENCE) ? keeper_link_receive(link) : -1;
        if (descriptor >= 0)
            keeper_add_descriptor(descriptor);
    }
}

static void *work(void *unused)
{
    struct rank rank;
    gint64 next_copies = COPYING_INTERVAL, next_search = SHORTEST_SEARCH_INTERVAL;
    if (find_rank((const char *const *)environ, NULL, &rank) && rank.number > 0)
        next_copies += g_random_int_range(COPYING_INTERVAL / 2, LONGEST_HEAD_START);
    while (!g_atomic_int_get(&keeper.must_end)) {
        if (becomes_readable(keeper.listener, MAX(MIN(next_search, next_copies) - age(), 0)))
            keeper_catch_up();
        if (age() >= next_search) {
            add_isolated_processes(keeper.program);
            next_search = age() + CLAMP(age() / 4, SHORTEST_SEARCH_INTERVAL, COPYING_INTERVAL);
        }
        if (age() >= next_copies) {
            if (keeper.copies.profile)
                binary_copies_make(&keeper.copies, (uint64_t)age() / 1000);
            next_copies = age() + COPYING_INTERVAL;
        }
    }
    return unused;
}

const char *keeper_listen(void)
{
    g_autofree char *unique = g_uuid_string_random();
    keeper.name = g_strconcat(sandbox_is_present() ? FILTERED_KEEPER_PREFIX : "sonde-", "keeper-",
                              unique, NULL);
    keeper.listener = local_socket_listen(keeper.name, KEEPER_SOCKET_TYPE);
    return keeper.listener >= 0 ? keeper.name : NULL;
}

void keeper_start(int program, const char *profile)
{
    keeper.program = program;
    keeper.start = g_get_monotonic_time();
    keeper.copies.profile = profile;
    keeper.thread = g_thread_try_new("keeper", work, NULL, NULL);
}

void keeper_finish(bool hands_over)
{
    g_atomic_int_set(&keeper.must_end, true);
    /* This wakes the thread, and leaves the connections that are waiting. */
    shutdown(keeper.listener, SHUT_RD);
    if (keeper.thread)
        g_thread_join(keeper.thread);
    keeper_catch_up();
    close(keeper.listener);
    if (hands_over)
        binary_copies_make_last(&keeper.copies, (uint64_t)age() / 1000);
}
