#include "profile/loading/load.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "profile/caches.h"
#include "profile/ceilings.h"
#include "profile/loading/image.h"
#include "profile/loading/jobs.h"
#include "profile/loading/load_counts.h"
#include "profile/loading/load_io.h"
#include "profile/loading/load_locks.h"
#include "profile/loading/load_memory.h"
#include "profile/loading/load_mpi.h"
#include "profile/loading/load_openmp.h"
#include "profile/loading/load_periods.h"
#include "profile/loading/load_samples.h"
#include "profile/loading/load_timeline.h"
#include "profile/loading/load_waits.h"
#include "profile/loading/missing_children.h"
#include "profile/loading/mixed_options.h"
#include "profile/loading/mpi_exchanges.h"
#include "profile/loading/pack.h"
#include "profile/loading/process_file.h"
#include "profile/loading/ranks.h"
#include "profile/loading/sample_weights.h"
#include "profile/loading/summary_records.h"
#include "recording/reader.h"
#include "support/array.h"
#include "support/error.h"

static const struct family_loader *const loaders[RECORD_FAMILY_COUNT] = {
    [RECORD_FAMILY_CORE / RECORD_FAMILY_SIZE] = &core_loader,
    [RECORD_FAMILY_SAMPLES / RECORD_FAMILY_SIZE] = &sample_loader,
    [RECORD_FAMILY_COUNTS / RECORD_FAMILY_SIZE] = &count_loader,
    [RECORD_FAMILY_OPENMP / RECORD_FAMILY_SIZE] = &openmp_loader,
    [RECORD_FAMILY_MPI / RECORD_FAMILY_SIZE] = &mpi_loader,
    [RECORD_FAMILY_TIMELINE / RECORD_FAMILY_SIZE] = &timeline_loader,
    [RECORD_FAMILY_PERIODS / RECORD_FAMILY_SIZE] = &period_loader,
    [RECORD_FAMILY_WAITS / RECORD_FAMILY_SIZE] = &wait_loader,
    [RECORD_FAMILY_MEMORY / RECORD_FAMILY_SIZE] = &memory_loader,
    [RECORD_FAMILY_LOCKS / RECORD_FAMILY_SIZE] = &lock_loader,
    [RECORD_FAMILY_IO / RECORD_FAMILY_SIZE] = &io_loader,
};

static void finish_image(struct image *image)
{
    if (!image->profile)
        return;
    image_compare_options(image);
    image_settle_periods(image);
    for (size_t family = RECORD_FAMILY_COUNT; family-- > 0;) {
        if (loaders[family] && loaders[family]->finish)
            loaders[family]->finish(image);
    }
    image_drop_periods(image);
    image_deinit(image);
    image->profile = NULL;
}

static void load_record(struct profile *profile, struct image *image, struct record *record)
{
    uint64_t family = record->type / RECORD_FAMILY_SIZE;
    if (record->type == RECORD_IMAGE) {
        finish_image(image);
        if (!profile_skips_launcher(profile, record->fields))
            image_init(image, profile, &record->fields);
    } else if (record->type == RECORD_CEILINGS) {
        load_ceilings(profile, &record->fields);
    } else if (record->type == RECORD_SUMS || record->type == RECORD_SPREADS) {
        if (!image->profile && !profile->cut.reads_only_periods)
            load_summary_record(profile, (unsigned)record->type, &record->fields);
    } else if (image->profile && family < RECORD_FAMILY_COUNT && loaders[family] &&
               !summary_skips_record(profile, record->type)) {
        if (!profile->cut.reads_only_periods || loaders[family] == &core_loader ||
            loaders[family] == &period_loader)
            loaders[family]->read(image, (unsigned)record->type, &record->fields);
    }
}

static bool fail_as_newer(const char *name, uint32_t version, GError **error)
{
    return fail(error,
                "%s has format version %u, and this sonde reads up to version %d.\n"
                "Read it with the newer sonde that recorded it.",
                name, version, RECORDING_VERSION);
}

static bool load_file(struct profile *profile, const char *name, struct byte_span contents,
                      struct pack *pack, GError **error);

static bool load_packed_file(struct profile *profile, const char *pack_name, struct pack *pack,
                             struct byte_reader *fields, struct byte_reader rest, GError **error)
{
    g_autofree char *name = NULL;
    g_autoptr(GByteArray) contents = pack_extract(pack, fields, rest, &name);
    if (!contents)
        return true;
    g_autofree char *label =
        profile_summary(profile) ? g_strdup(name) : g_strdup_printf("%s in %s", name, pack_name);
    return load_file(profile, label, (struct byte_span){contents->data, contents->len}, NULL,
                     error);
}

/* A file may be kept while its neighbours are summed, so its costs must not depend on theirs. */
static void finish_summarised_file(struct profile *profile, const char *name,
                                   struct byte_span contents, uint32_t first_process)
{
    struct job_summary *summary = profile_edit_summary(profile);
    profile_finish_brief_threads(profile);
    if (summary->is_growing)
        array_append(summary->files, summary->file_count,
                     (struct source_process_file){g_strdup(text_file_name(name)),
                                                  g_bytes_new(contents.data, contents.size),
                                                  first_process, profile->process_count});
}

/* `pack` is NULL inside a pack, since they do not nest. */
static bool load_file(struct profile *profile, const char *name, struct byte_span contents,
                      struct pack *pack, GError **error)
{
    struct byte_reader file = bytes_reader(contents.data, contents.size);
    uint32_t version = 0;
    enum header_verdict header = recording_read_header(&file, &version);
    if (header == HEADER_NEWER)
        return fail_as_newer(name, version, error);
    if (header != HEADER_GOOD || bytes_left(&file) == 0) {
        profile_add_note(profile, true, "%s is %s, so its process is missing.", name,
                         header == HEADER_FOREIGN ? "damaged at its start" : "empty");
        return true;
    }

    struct image image = {0};
    struct record record;
    enum record_verdict verdict;
    size_t offset;
    bool is_readable = true;
    uint32_t first_process = profile->process_count;
    do {
        offset = contents.size - bytes_left(&file);
        verdict = recording_read_record(&file, &record);
        if (verdict == RECORD_GOOD && record.type == RECORD_PACKED_FILE && pack && !image.profile)
            is_readable = load_packed_file(profile, name, pack, &record.fields, file, error);
        else if (verdict == RECORD_GOOD && record.type == RECORD_PACK_SIZE && pack)
            pack->files_promised = bytes_number(&record.fields);
        else if (verdict == RECORD_GOOD)
            load_record(profile, &image, &record);
    } while (verdict == RECORD_GOOD && !record.fields.failed && is_readable);
    if (image.profile)
        profile->processes[image.process].is_last_image = true;
    finish_image(&image);
    if (profile_summary(profile) && profile->process_count > first_process &&
        process_role(profile, first_process) == ROLE_KEPT && !(pack && pack->files_extracted))
        finish_summarised_file(profile, name, contents, first_process);

    if (verdict == RECORD_TORN) {
        profile_add_note(profile, true, "%s ends inside a record; what came before it is shown.",
                         name);
    } else if (verdict != RECORD_NONE_LEFT) {
        profile_add_note(profile, true,
                         "%s is damaged at byte %zu of %zu; only what came before is shown. "
                         "Copy it again, or record again.",
                         name, offset, contents.size);
    }
    return is_readable;
}

bool profile_load_process(struct profile *profile, const char *name, struct byte_span contents,
                          GError **error)
{
    struct pack pack = {0};
    bool is_readable = load_file(profile, name, contents, &pack, error);
    if (pack.files_extracted < pack.files_promised)
        profile_add_note(profile, true,
                         "%s is cut short: it holds %" PRIu64 " of its %" PRIu64
                         " processes. Copy it again.",
                         name, pack.files_extracted, pack.files_promised);
    pack_deinit(&pack);
    return is_readable;
}

bool profile_add_origin(struct profile *profile, const char *path, const char *engine,
                        GError **error)
{
    bool are_valgrinds = profile->engine && g_str_has_suffix(profile->engine, "grind") &&
                         g_str_has_suffix(engine, "grind");
    if (profile->engine && strcmp(profile->engine, engine) != 0 && !are_valgrinds) {
        return fail(error,
                    "%s (%s) cannot be summed with %s (%s).\n"
                    "Read them one at a time, or side by side: sonde report A --with B",
                    path, engine, profile->paths[0], profile->engine);
    }
    if (!profile->engine)
        profile->engine = profile_text(profile, engine);
    array_append(profile->paths, profile->path_count, profile_text(profile, path));
    return true;
}

static bool read_launch(struct profile *profile, const char *folder, struct byte_reader *fields,
                        GError **error)
{
    bytes_span(fields); /* The identity matters only while recording. */
    const char *engine = profile_span_text(profile, bytes_span(fields));
    bytes_span(fields); /* The version of sonde is for bug reports. */
    const char *directory = profile_span_text(profile, bytes_span(fields));
    uint64_t start = bytes_number(fields);
    const char *command = read_command_line(profile, fields);
    /* Version 1 has neither of these fields. */
    bool is_by_other_user = bytes_left(fields) > 0 && bytes_number(fields) != geteuid();
    profile->without_source |= bytes_left(fields) > 0 && bytes_number(fields);
    struct stat status;
    profile->is_received |=
        is_by_other_user || stat(folder, &status) != 0 || status.st_uid != geteuid();
    if (profile->path_count == 0) {
        profile->directory = directory;
        profile->start = start;
        profile->command = command;
    }
    return profile_add_origin(profile, folder, engine ? engine : ENGINE_SAMPLED, error);
}

bool profile_load_launch(struct profile *profile, const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, RECORDING_LAUNCH_FILE, NULL);
    g_autofree char *contents = NULL;
    size_t size;
    if (!g_file_get_contents(path, &contents, &size, error))
        return false;
    struct byte_reader file = bytes_reader(contents, size);
    uint32_t version = 0;
    enum header_verdict header = recording_read_header(&file, &version);
    if (header == HEADER_NEWER)
        return fail_as_newer(folder, version, error);
    struct record record;
    if (header != HEADER_GOOD || recording_read_record(&file, &record) != RECORD_GOOD ||
        record.type != RECORD_LAUNCH) {
        return fail(
            error,
            "%s is damaged: its launch file is %s.\nCopy the whole folder again, or record again.",
            folder, size == 0 ? "empty" : "not readable as sonde's");
    }
    return read_launch(profile, folder, &record.fields, error);
}

static int compare_paths(const void *left, const void *right)
{
    return strverscmp(*(const char *const *)left, *(const char *const *)right);
}

GPtrArray *profile_list_process_files(const char *folder, GError **error)
{
    g_autoptr(GDir) entries = g_dir_open(folder, 0, error);
    if (!entries)
        return NULL;
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    unsigned packs = 0, expected_packs = 0;
    for (const char *name; (name = g_dir_read_name(entries));) {
        unsigned number;
        bool is_pack = g_str_has_suffix(name, PACK_SUFFIX) &&
                       sscanf(name, PACK_NAME_FORMAT, &number, &expected_packs) == 2;
        packs += is_pack;
        /* Copying through macOS leaves a hidden "._" twin beside each file. */
        if (is_pack || strcmp(name, SUMMARY_FILE) == 0 ||
            (name[0] != '.' && g_str_has_suffix(name, RECORDING_PROCESS_SUFFIX)))
            g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
    }
    if (packs < expected_packs) {
        g_ptr_array_unref(paths);
        (void)fail(error,
                   "%s has only %u of its %u packs.\nLet sonde merge finish, or copy the whole "
                   "folder again.",
                   folder, packs, expected_packs);
        return NULL;
    }
    g_ptr_array_sort(paths, compare_paths);
    return paths;
}

bool profile_load_folder(struct profile *profile, const char *path,
                         const struct load_observer *observer, GError **error)
{
    if (!profile_load_launch(profile, path, error))
        return false;
    g_autoptr(GPtrArray) files = profile_list_process_files(path, error);
    if (!files)
        return false;
    if (profile->path_count > 1 && !profile->cut.reads_only_periods &&
        (is_summary_folder(path) || is_summary_folder(profile->paths[0])))
        return fail(error,
                    "%s is a summary, which cannot be summed with another profile.\nRead it "
                    "alone, or compare the two with sonde diff.",
                    is_summary_folder(path) ? path : profile->paths[0]);
    uint32_t processes_before = profile->process_count, world_size_before = profile->world_size;
    uint32_t old_notes = profile->note_count;
    profile->world_size = 0;
    for (unsigned index = 0; index < files->len; index++) {
        g_autoptr(GBytes) contents = process_file_read(files->pdata[index], error);
        if (!contents ||
            !profile_load_process(profile, files->pdata[index], span_of(contents), error))
            return false;
        if (observer)
            observer->advance(observer->context, index + 1, files->len);
    }
    profile_finish_brief_threads(profile);
    profile_separate_jobs(profile, processes_before);
    warn_of_missing_children(profile, processes_before);
    profile->world_size = MAX(profile->world_size, world_size_before);
    settle_mpi_exchanges(profile, processes_before);
    if (profile->process_count > processes_before)
        return profile_check_caches(profile, old_notes, path, error);
    if (files->len > 0)
        return fail(error,
                    "%s is damaged: none of its process files can be read.\nCopy the whole folder "
                    "again, or record again.",
                    path);
    return fail(error,
                "%s is empty: no process was recorded in it.\nIf the run has only just begun, try "
                "again; otherwise record again.",
                path);
}
