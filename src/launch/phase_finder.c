#include "launch/phase_finder.h"

#include <errno.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/local_socket.h"
#include "recording/keeper_link.h"
#include "recording/phase_marks.h"
#include "support/error.h"
#include "symbols/entries.h"

struct phase_finder {
    const char *const *functions;
    char *name;
    int listener;
    GThread *thread;
    int must_end;
    GHashTable *files; /* From what tells a file apart to its array of struct phase_entry. */
};

void phase_finder_destroy(struct phase_finder *finder)
{
    g_atomic_int_set(&finder->must_end, true);
    shutdown(finder->listener, SHUT_RD);
    if (finder->thread)
        g_thread_join(finder->thread);
    close(finder->listener);
    g_hash_table_unref(finder->files);
    g_free(finder->name);
    g_free(finder);
}

const char *phase_finder_name(const struct phase_finder *finder)
{
    return finder->name;
}

static GArray *search_file(const char *const *functions, const char *path)
{
    GArray *entries = g_array_new(false, false, sizeof(struct phase_entry));
    g_autofree char *real_path = realpath(path, NULL);
    struct binary *binary = binary_open(real_path ?: path);
    for (; binary && *functions; functions++) {
        g_autoptr(GArray) found =
            find_function_entries(binary, *functions, !is_system_path(real_path ?: path));
        for (unsigned index = 0; index < found->len; index++) {
            const struct function_entry *each = &g_array_index(found, struct function_entry, index);
            struct phase_entry entry = {.address = each->address, .patch = each->patch};
            g_strlcpy(entry.phase, *functions, sizeof entry.phase);
            g_array_append_val(entries, entry);
        }
    }
    g_clear_pointer(&binary, binary_close);
    return entries;
}

static const GArray *entries_in(struct phase_finder *finder, const char *path)
{
    struct stat file = {0};
    stat(path, &file);
    g_autofree char *key = g_strdup_printf("%lu %lu %ld %ld", file.st_dev, file.st_ino,
                                           file.st_mtim.tv_sec, file.st_mtim.tv_nsec);
    if (!g_hash_table_contains(finder->files, key))
        g_hash_table_insert(finder->files, g_strdup(key), search_file(finder->functions, path));
    return g_hash_table_lookup(finder->files, key);
}

/* NULL if the program may run other code than it is linked with. */
static char *list_libraries(const char *program)
{
    struct binary *binary = binary_open(program);
    bool is_alone = binary && !binary_runs_other_code(binary);
    g_clear_pointer(&binary, binary_close);
    char *list = NULL;
    if (is_alone)
        g_spawn_sync(NULL, (char *[]){"ldd", "--", (char *)program, NULL}, NULL,
                     G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, &list, NULL,
                     NULL, NULL);
    return list;
}

static bool has_function(struct phase_finder *finder, const char *path, const char *function)
{
    const GArray *entries = entries_in(finder, path);
    for (unsigned index = 0; index < entries->len; index++) {
        if (strcmp(g_array_index(entries, struct phase_entry, index).phase, function) == 0)
            return true;
    }
    return false;
}

static bool may_run(struct phase_finder *finder, const char *program, const char *function)
{
    if (has_function(finder, program, function))
        return true;
    g_autofree char *libraries = list_libraries(program);
    if (!libraries)
        return true;
    g_autoptr(GRegex) pattern = g_regex_new("/.*(?= \\(0x)", 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(pattern, libraries, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *library = g_match_info_fetch(match, 0);
        if (has_function(finder, library, function))
            return true;
    }
    return false;
}

struct phase_finder *phase_finder_create(const char *const *functions, const char *program,
                                         GError **error)
{
    g_autofree char *unique = g_uuid_string_random();
    OWNED(phase_finder) *finder = g_new0(struct phase_finder, 1);
    finder->functions = functions;
    finder->name = g_strconcat("sonde-phases-", unique, NULL);
    finder->listener = local_socket_listen(finder->name, SOCK_SEQPACKET);
    finder->files =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    while (*functions && may_run(finder, program, *functions))
        functions++;
    if (finder->listener < 0)
        (void)fail(error,
                   "--phase-at needs a local socket: %s.\nMark the phase with sonde.h instead.",
                   g_strerror(-finder->listener));
    else if (*functions)
        (void)fail(error,
                   "--phase-at: neither %s nor its libraries have a function '%s'.\nSpell it as "
                   "sonde report does. If it is inlined, build the program with -g.",
                   program, *functions);
    return finder->listener < 0 || *functions ? NULL : g_steal_pointer(&finder);
}

static void answer(struct phase_finder *finder, int link, int pid)
{
    enum {
        PATIENCE_IN_MILLISECONDS = 5000
    };
    char name[PATH_MAX + 1] = "";
    if (poll(&(struct pollfd){.fd = link, .events = POLLIN}, 1, PATIENCE_IN_MILLISECONDS) <= 0 ||
        read(link, name, PATH_MAX) <= 0)
        return;
    g_autofree char *path = *name == '/' ? g_strdup(name)
                            : *name      ? g_strdup_printf("/proc/%d/cwd/%s", pid, name)
                                         : g_strdup_printf("/proc/%d/exe", pid);
    const GArray *entries = entries_in(finder, path);
    for (unsigned index = 0; index < entries->len; index++) {
        const struct phase_entry *entry = &g_array_index(entries, struct phase_entry, index);
        if (send(link, entry, sizeof *entry, MSG_NOSIGNAL) < 0)
            return;
    }
}

static void *serve(void *argument)
{
    struct phase_finder *finder = argument;
    while (!g_atomic_int_get(&finder->must_end)) {
        poll(&(struct pollfd){.fd = finder->listener, .events = POLLIN}, 1, -1);
        for (int link, pid; (link = local_socket_accept(finder->listener, &pid)) >= 0; close(link))
            answer(finder, link, pid);
    }
    return NULL;
}

void phase_finder_start(struct phase_finder *finder)
{
    finder->thread = g_thread_try_new("phases", serve, finder, NULL);
    /* The program must not wait for an answer that will never come. */
    if (!finder->thread) {
        close(finder->listener);
        finder->listener = -1;
    }
}
