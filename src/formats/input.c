#include "formats/input.h"

#include <string.h>

#include "analysis/measure/flops.h"
#include "formats/callgrind/read.h"
#include "formats/folded/read.h"
#include "formats/foreign/foreign.h"
#include "formats/gmon/read.h"
#include "formats/perf/read.h"
#include "profile/caches.h"
#include "profile/loading/cut.h"
#include "profile/loading/ranks.h"
#include "profile/naming/symbolize.h"
#include "support/array.h"
#include "support/error.h"

struct opening {
    struct profile *profile;
    const struct open_options *options;
    struct foreign_file *files;
    uint32_t file_count;
    const char *empty_file;
};

static bool starts_with(struct byte_span head, const char *magic)
{
    return head.size >= strlen(magic) && memcmp(head.data, magic, strlen(magic)) == 0;
}

static bool is_tar(struct byte_span head)
{
    const size_t offset = 257;
    return head.size > offset &&
           starts_with((struct byte_span){head.data + offset, head.size - offset}, "ustar");
}

/* Any table may look like folded stacks, so those are read only when they are named. */
static bool is_foreign_file(const char *path)
{
    if (is_perf_data(path))
        return true;
    OWNED(stream) *stream =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? stream_open(path, NULL) : NULL;
    return stream &&
           (gmon_recognises(stream_head(stream)) || callgrind_recognises(stream_head(stream)));
}

bool is_profile(const char *path)
{
    return is_profile_folder(path) || is_foreign_file(path);
}

static bool fail_as_unknown(const char *path, struct byte_span head, GError **error)
{
    if (starts_with(head, RECORDING_MAGIC)) {
        g_autofree char *folder = g_path_get_dirname(path);
        return fail(error, "%s is only one file of a profile.\nName its folder instead: %s", path,
                    folder);
    }
    if (starts_with(head, "\177ELF")) {
        return fail(error,
                    "%s is a program, not a profile.\nProfile it with sonde record, or name it "
                    "with --exe to read its gmon.out.",
                    path);
    }
    if (is_tar(head) || starts_with(head, "PK\3\4"))
        return fail(error, "%s is an archive.\nUnpack it, and name the profile's folder.", path);
    if (starts_with(head, "\x28\xb5\x2f\xfd") || starts_with(head, "\3757zXZ") ||
        starts_with(head, "BZh"))
        return fail(error, "%s is compressed, and not by gzip.\nUnpack it first.", path);
    if (starts_with(head, "\xff\xfe") || starts_with(head, "\xfe\xff")) {
        return fail(error, "%s is UTF-16 text.\nConvert it first: iconv -f UTF-16 -t UTF-8", path);
    }
    if (memmem(head.data, head.size, "\revents:", strlen("\revents:")) ||
        (memchr(head.data, '\r', head.size) && !memchr(head.data, '\n', head.size) &&
         !memchr(head.data, '\0', head.size))) {
        return fail(error, "%s ends its lines with CR alone.\nConvert it first: tr '\\r' '\\n'",
                    path);
    }
    return fail(error,
                "%s is not a profile that sonde knows.\nName a folder from sonde record, a "
                "Callgrind, Cachegrind, gmon or perf.data file, or folded stacks.",
                path);
}

static bool load_foreign(struct opening *opening, const char *path, GError **error)
{
    struct profile *profile = opening->profile;
    const struct open_options *options = opening->options;
    if (is_perf_data(path))
        return perf_load(profile, path, NULL, options->executable, error);
    OWNED(stream) *stream = stream_open(path, error);
    if (!stream)
        return false;
    struct byte_span head = stream_head(stream);
    if (stream_state(stream) == STREAM_FAILED)
        return fail(error, "%s cannot be read: %s.\nCopy it again.", path, stream_failure(stream));
    /* Callgrind leaves an empty file beside those of separate threads. */
    if (head.size == 0) {
        opening->empty_file = profile_text(profile, path);
        return true;
    }
    if (perf_recognises(head))
        return perf_load(profile, path, stream, options->executable, error);
    if (gmon_recognises(head))
        return gmon_load(profile, path, stream, options->executable, error);
    if (callgrind_recognises(head))
        return callgrind_load(profile, path, stream, options->folds_addresses, error);
    if (folded_recognises(head))
        return folded_load(profile, path, stream, error);
    return fail_as_unknown(path, head, error);
}

static bool open_file(struct opening *opening, const char *path, GError **error)
{
    struct profile *profile = opening->profile;
    struct foreign_file file = {profile_text(profile, path), profile->process_count, 0};
    if (!load_foreign(opening, path, error))
        return false;
    file.process_count = profile->process_count - file.first_process;
    array_append(opening->files, opening->file_count, file);
    return true;
}

static int compare_paths(const void *left, const void *right)
{
    return strverscmp(*(const char *const *)left, *(const char *const *)right);
}

static bool open_foreign_folder(struct opening *opening, const char *folder, GError **error)
{
    g_autoptr(GDir) entries = g_dir_open(folder, 0, error);
    if (!entries)
        return false;
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (name[0] != '.' && is_foreign_file(path))
            g_ptr_array_add(paths, g_steal_pointer(&path));
    }
    if (paths->len == 0) {
        return fail(error,
                    "%s is not a profile: it has no launch file, and no Callgrind, Cachegrind, "
                    "gmon or perf.data files.\nName the folder that sonde record made.",
                    folder);
    }
    g_ptr_array_sort(paths, compare_paths);
    for (unsigned index = 0; index < paths->len; index++) {
        if (!open_file(opening, paths->pdata[index], error))
            return false;
    }
    return true;
}

static bool open_path(struct opening *opening, const char *path, GError **error)
{
    if (is_profile_folder(path))
        return profile_load_folder(opening->profile, path, opening->options->observer, error);
    uint32_t old_notes = opening->profile->note_count;
    bool is_folder = g_file_test(path, G_FILE_TEST_IS_DIR) && !is_perf_data(path);
    return (is_folder ? open_foreign_folder : open_file)(opening, path, error) &&
           profile_check_caches(opening->profile, old_notes, path, error);
}

bool may_tell_time(const char *path)
{
    return is_profile_folder(path) || is_perf_data(path);
}

static bool load_for_survey(struct profile *survey, const char *path, GError **error)
{
    struct opening opening = {.profile = survey, .options = &(struct open_options){0}};
    bool is_loaded = !may_tell_time(path) || open_path(&opening, path, error);
    g_free(opening.files);
    return is_loaded;
}

static bool sum_fits(const struct costs *costs, uint32_t metric)
{
    int64_t sum = 0;
    for (size_t row = 0; costs->values[metric] && row < costs->count; row++) {
        if (__builtin_add_overflow(sum, costs->values[metric][row], &sum))
            return false;
    }
    return true;
}

/* What the analyses take for granted. */
static bool check_costs(const struct profile *profile, GError **error)
{
    bool has_counts = profile->self_costs.count || profile->edge_count || profile->jump_count ||
                      profile->context_count;
    if (profile_is_sampled(profile) ? has_counts : profile->node_count > 0) {
        return fail(error,
                    "%s mixes samples and exact counts.\nKeep the files of each run in a folder of "
                    "their own.",
                    profile->paths[0]);
    }
    for (uint32_t metric = 0; metric < profile->metric_count; metric++) {
        if (!sum_fits(has_counts ? &profile->self_costs : &profile->stack_costs, metric)) {
            return fail(error,
                        "the total of %s in %s is beyond the limit of 2^63.\nThe profile is "
                        "probably damaged; make it again.",
                        profile->metrics[metric].name, profile->paths[0]);
        }
    }
    return true;
}

static bool complete_profile(struct profile *profile, const struct open_options *options,
                             GError **error)
{
    profile_check_missing_ranks(profile);
    profile_symbolize(profile);
    if (strcmp(profile->engine, ENGINE_GPROF) == 0)
        gmon_estimate_call_times(profile);
    bool needs_flops = options->flops == FLOPS_NEEDED;
    bool wants_flops = options->flops > FLOPS_IF_EXACT ||
                       (options->flops == FLOPS_IF_EXACT && profile_is_exact(profile));
    if (wants_flops && flops_are_derivable(profile) &&
        !flops_derive(profile, needs_flops ? error : NULL) && needs_flops)
        return false;
    profile_build_tree(profile, options->savings);
    return true;
}

bool profile_open(struct profile *profile, const char *const *paths,
                  const struct open_options *options, GError **error)
{
    static const struct open_options defaults = {0};
    struct opening opening = {.profile = profile, .options = options ? options : &defaults};
    if (opening.options->folds_addresses)
        profile->folding = FOLD_ALL_CODE;
    if (!cut_prepare(profile, opening.options->peers ?: paths, opening.options->time_rows,
                     load_for_survey, error))
        return false;
    while (*paths && open_path(&opening, *paths, error))
        paths++;
    if (!*paths)
        foreign_take_ranks_from_names(profile, opening.files, opening.file_count);
    g_free(opening.files);
    if (*paths)
        return false;

    if (profile->path_count == 0) {
        return fail(
            error,
            "%s is empty.\nMake it again. perf leaves it so when it may not sample. Callgrind does "
            "when it is killed, and with --separate-threads=yes, whose files end in -01, -02 and "
            "so on.",
            opening.empty_file);
    }
    return folded_finish(profile, error) && check_costs(profile, error) &&
           cut_check(profile, error) && complete_profile(profile, opening.options, error);
}
