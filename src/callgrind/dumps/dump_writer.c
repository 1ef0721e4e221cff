#include "callgrind/dumps/dump_writer.h"

#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "callgrind/dumps/descriptors.h"
#include "callgrind/dumps/follower.h"
#include "callgrind/dumps/link.h"
#include "callgrind/dumps/liveness.h"
#include "launch/launch_plan.h"
#include "support/folders.h"
#include "support/heap.h"
#include "support/shell.h"

enum {
    REST_MILLISECONDS = 100
};

static bool make_folder(struct dump_writer *writer, GError **error)
{
    g_autofree char *folder = g_dir_make_tmp("sonde-XXXXXX", error);
    if (!folder) {
        g_prefix_error(error, "there is no room for scratch files; set TMPDIR to a folder.\n");
        return false;
    }
    writer->folder = g_canonicalize_filename(folder, NULL);
    return true;
}

static bool open_first(struct dump_writer *writer, GError **error)
{
    const struct valgrind_options *options = writer->options;
    if (!options->log_file && (writer->shared_log = log_open_shared(options, error)) < 0)
        return false;
    g_autofree char *command = shell_line((const char *const *)options->command);
    g_autofree char *directory = g_get_current_dir();
    writer->first = subject_create(writer, (uint32_t)getpid(), (uint32_t)getppid(), command);
    writer->first->is_first = true;
    return subject_open(writer->first, &(struct subject_origin){directory, environ, false}, error);
}

struct dump_writer *dump_writer_create(const struct valgrind_options *options,
                                       char **cache_descriptions, GError **error)
{
    OWNED(dump_writer) *writer = g_new(struct dump_writer, 1);
    *writer = (struct dump_writer){
        .options = options,
        .listener = -1,
        .cache_descriptions = cache_descriptions,
        .start = g_get_monotonic_time(),
        .shared_log = -1,
        .files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .followers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                           (GDestroyNotify)follower_destroy),
        .inherited = inheritable_descriptors(),
        .finder = function_finder_create(options),
        .library = profile_create()};
    writer->engine = find_engine("sonde-exact", error);
    if (!writer->engine || !make_folder(writer, error))
        return NULL;
    writer->listener = link_listen(&writer->socket_name, error);
    return writer->listener >= 0 && open_first(writer, error) ? g_steal_pointer(&writer) : NULL;
}

void dump_writer_destroy(struct dump_writer *writer)
{
    g_hash_table_unref(writer->followers);
    if (writer->folder)
        remove_folder(writer->folder);
    g_clear_pointer(&writer->first, subject_destroy);
    g_hash_table_unref(writer->files);
    g_hash_table_unref(writer->inherited);
    function_finder_destroy(writer->finder);
    profile_destroy(writer->library);
    close(writer->listener);
    close(writer->shared_log);
    g_free(writer->folder);
    g_free(writer->engine);
    g_free(writer->socket_name);
    g_free(writer);
}

/* Returns whether there were any. */
static bool follow_new_files(struct dump_writer *writer)
{
    unsigned before = g_hash_table_size(writer->followers);
    g_autoptr(GDir) entries = g_dir_open(writer->folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        if (g_str_has_suffix(name, RECORDING_PROCESS_SUFFIX) &&
            !g_hash_table_contains(writer->followers, name))
            g_hash_table_insert(writer->followers, g_strdup(name), follower_create(writer, name));
    }
    return g_hash_table_size(writer->followers) > before;
}

static gboolean is_done_after_catching_up(void *name, void *follower, void *leaving)
{
    (void)name;
    return !follower_catch_up(follower, leaving);
}

/* Returns whether any process is still being counted. */
static bool catch_up(struct dump_writer *writer, const struct request *leaving)
{
    bool is_starting = writer->first && runs_engine(writer->first->pid, writer->engine);
    follow_new_files(writer);
    do
        g_hash_table_foreach_remove(writer->followers, is_done_after_catching_up, (void *)leaving);
    while (follow_new_files(writer));
    return (is_starting && writer->first) || g_hash_table_size(writer->followers) > 0;
}

static void answer_control(struct dump_writer *writer, const struct request *request,
                           int connection)
{
    const struct valgrind_options *options = writer->options;
    g_auto(GVariantBuilder) list = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE(LIST_TYPE));
    GHashTableIter followers;
    g_hash_table_iter_init(&followers, writer->followers);
    for (struct follower *follower; g_hash_table_iter_next(&followers, NULL, (void **)&follower);) {
        if (!follower->subject || !options->can_be_controlled || options->tool != TOOL_CALLGRIND)
            continue;
        if (request->kind == REQUEST_ORDER && follower->pid == request->number) {
            follower_order(follower, request->text, connection);
            return;
        }
        if (request->kind == REQUEST_LIST)
            g_variant_builder_add(&list, "(u^ay)", follower->pid, follower->subject->command);
    }
    link_answer_value(connection, g_variant_builder_end(&list));
}

static bool serve(struct dump_writer *writer, const struct request *request, int connection)
{
    if (request->kind == REQUEST_FUNCTION) {
        struct function_verdict verdict =
            judge_function(writer->finder, request->text, request->number);
        link_answer(connection, &verdict, sizeof verdict);
        return true;
    }
    bool has_work = catch_up(writer, request->kind == REQUEST_LEAVE ? request : NULL);
    if (request->kind == REQUEST_LIST || request->kind == REQUEST_ORDER) {
        answer_control(writer, request, connection);
        return has_work;
    }
    /* When the command ends, nothing of it is left. */
    if (!has_work)
        remove_folder(writer->folder);
    close(connection);
    return has_work;
}

void dump_writer_work(struct dump_writer *writer)
{
    heap_expect_large_arrays();
    int64_t next_look = 0;
    for (bool has_work = true; has_work;) {
        poll(&(struct pollfd){.fd = writer->listener, .events = POLLIN}, 1, REST_MILLISECONDS);
        struct request request;
        int connection = link_accept(writer->listener, &request);
        if (connection >= 0)
            has_work = serve(writer, &request, connection);
        if (has_work && (connection < 0 || g_get_monotonic_time() >= next_look)) {
            has_work = catch_up(writer, NULL);
            next_look = g_get_monotonic_time() + REST_MILLISECONDS * G_TIME_SPAN_MILLISECOND;
        }
    }
}
