#include "profile/loading/merge.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "profile/caches.h"
#include "profile/folder.h"
#include "profile/loading/job_summary.h"
#include "profile/loading/load.h"
#include "profile/loading/pack.h"
#include "profile/loading/process_file.h"
#include "profile/perf_maps.h"
#include "support/array.h"
#include "support/error.h"
#include "support/file_modes.h"
#include "symbols/held_files.h"

enum {
    /* Few enough to share a few thousand ranks among a node's cores. */
    FILES_PER_PACK = 64
};

static bool is_pack(const struct merge *merge, uint32_t file)
{
    return g_str_has_suffix(merge->files->pdata[file], PACK_SUFFIX);
}

static void plan_packs(struct merge *merge)
{
    uint32_t start_count = 0;
    for (uint32_t file = 0; file < merge->files->len; file++) {
        if (file == 0 || is_pack(merge, file) || is_pack(merge, file - 1) ||
            file - merge->pack_starts[start_count - 1] == FILES_PER_PACK)
            array_append(merge->pack_starts, start_count, file);
    }
    merge->pack_count = array_append(merge->pack_starts, start_count, merge->files->len);
}

static void add_saved_files(struct merge *merge, const char *folder)
{
    bool has_names = false;
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        has_names |= g_str_has_prefix(name, SYMBOLS_FILE_PREFIX);
        if (strcmp(name, BINARIES_FOLDER) == 0) {
            symbols_use_copies(path);
            merge->lacks_names = true;
        } else if (is_saved_file(name) && !is_private_source(path)) {
            g_ptr_array_add(merge->saved_files, g_steal_pointer(&path));
        }
    }
    merge->lacks_names |= !has_names;
}

/* Only a run's first file is read, since every task of a parallel merge does this. */
static bool check_caches(struct profile *survey, const char *folder, const char *file,
                         GError **error)
{
    uint32_t old_notes = survey->note_count;
    g_autoptr(GBytes) contents = process_file_read(file, error);
    return contents && profile_load_process(survey, file, span_of(contents), error) &&
           profile_check_caches(survey, old_notes, folder, error);
}

static bool add_input(struct merge *merge, struct profile *survey, const char *folder,
                      GError **error)
{
    g_autoptr(GPtrArray) files = profile_load_launch(merge->origin, folder, error)
                                     ? profile_list_process_files(folder, error)
                                     : NULL;
    if (!files)
        return false;
    if (is_summary_folder(folder))
        return fail(error, "%s is a summary, which cannot be merged again.\nRead it as it is.",
                    folder);
    if (files->len == 0)
        return fail(error, "%s is empty: no process was recorded in it.\nLeave it out.", folder);
    if (profile_is_exact(merge->origin) && !check_caches(survey, folder, files->pdata[0], error))
        return false;
    for (unsigned index = 0; index < files->len; index++)
        g_ptr_array_add(merge->files, g_strdup(files->pdata[index]));
    add_saved_files(merge, folder);
    return true;
}

struct merge *merge_create(const char *const *folders, GError **error)
{
    OWNED(merge) *merge = g_new0(struct merge, 1);
    merge->origin = profile_create();
    merge->files = g_ptr_array_new_with_free_func(g_free);
    merge->saved_files = g_ptr_array_new_with_free_func(g_free);
    OWNED(profile) *survey = profile_create();
    survey->cut.reads_only_periods = true;
    for (; *folders; folders++) {
        if (!add_input(merge, survey, *folders, error))
            return NULL;
    }
    plan_packs(merge);
    return g_steal_pointer(&merge);
}

void merge_destroy(struct merge *merge)
{
    profile_destroy(merge->origin);
    g_ptr_array_unref(merge->files);
    g_ptr_array_unref(merge->saved_files);
    g_free(merge->pack_starts);
    g_free(merge);
}

static void limit_folder(const char *output, const GPtrArray *originals)
{
    int folder = open(output, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    struct stat status;
    if (fstat(folder, &status) == 0)
        limit_readers(folder, output, status.st_mode & ALLPERMS, originals);
    close(folder);
}

void merge_limit_to_readers_of_files(const struct merge *merge, uint32_t first, uint32_t end,
                                     const char *output)
{
    g_autoptr(GPtrArray) contents = g_ptr_array_new();
    for (uint32_t file = first; file < end; file++)
        g_ptr_array_add(contents, merge->files->pdata[file]);
    limit_folder(output, contents);
}

void limit_to_readers_of(const struct profile *origin, const char *output)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    add_profile_paths(paths, origin);
    limit_folder(output, paths);
}

void merge_limit_readers(const struct merge *merge, const char *output)
{
    limit_folder(output, merge->saved_files);
}

static bool copy_file(const char *from, const char *to, GError **error)
{
    g_autofree char *contents = NULL;
    size_t size;
    return g_file_get_contents(from, &contents, &size, error) &&
           g_file_set_contents(to, contents, (gssize)size, error);
}

static bool pack_file(struct pack *pack, struct record_buffer *out, const char *path,
                      GError **error)
{
    g_autofree char *name = g_path_get_basename(path);
    g_autoptr(GBytes) contents = process_file_read(path, error);
    return contents && pack_add(pack, out, name, span_of(contents), error);
}

bool merge_write_pack(const struct merge *merge, uint32_t pack, const char *output, GError **error)
{
    g_autofree char *path =
        g_strdup_printf("%s/" PACK_NAME_FORMAT, output, pack + 1, merge->pack_count);
    uint32_t file = merge->pack_starts[pack], end = merge->pack_starts[pack + 1];
    merge_limit_to_readers_of_files(merge, file, end, output);
    if (is_pack(merge, file))
        return copy_file(merge->files->pdata[file], path, error);

    struct pack state = {0};
    struct record_buffer out = {0};
    recording_put_header(&out);
    pack_promise(&out, end - file);
    while (file < end && pack_file(&state, &out, merge->files->pdata[file], error))
        file++;
    bool is_written =
        file == end && g_file_set_contents(path, (const char *)out.data, (gssize)out.size, error);
    record_buffer_deinit(&out);
    pack_deinit(&state);
    return is_written;
}

/* Copies are named after their contents, so that inputs neither clash nor repeat each other. */
static bool copy_symbols_file(const char *path, const char *output, GError **error)
{
    g_autofree char *contents = NULL;
    size_t size;
    if (!g_file_get_contents(path, &contents, &size, error))
        return false;
    g_autofree char *digest =
        g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)contents, size);
    const char *name = text_file_name(path);
    g_autofree char *copy =
        g_strdup_printf("%s/%.*s-%.16s", output, (int)strcspn(name, "-"), name, digest);
    return g_file_set_contents(copy, contents, (gssize)size, error);
}

bool merge_copy_symbols(const struct merge *merge, const char *output, GError **error)
{
    for (uint32_t input = 0; input < merge->origin->path_count; input++) {
        if (!perf_maps_copy(merge->origin->paths[input], output, error))
            return false;
    }
    for (unsigned index = 0; index < merge->saved_files->len; index++) {
        if (!copy_symbols_file(merge->saved_files->pdata[index], output, error))
            return false;
    }
    return true;
}
