#include "analysis/summing/summarise.h"

#include "analysis/summing/pools.h"
#include "analysis/summing/spreads.h"
#include "analysis/summing/telling_ranks.h"
#include "profile/loading/load.h"
#include "profile/loading/pack.h"
#include "profile/loading/process_file.h"
#include "recording/reader.h"
#include "support/error.h"

enum {
    /* They take about 10 MB, and much of the time of sonde mpi. */
    OPERATION_LIMIT = 1 << 17
};

static struct profile *start_profile(const char *folder, GError **error)
{
    OWNED(profile) *profile = profile_create();
    if (!profile_load_launch(profile, folder, error))
        return NULL;
    /* The input stays as it is, though some names may be new. */
    profile->is_received = true;
    profile_edit_summary(profile)->is_growing = true;
    return g_steal_pointer(&profile);
}

static bool check_is_one_job(const struct profile *profile, GError **error)
{
    uint32_t job = 0;
    for (uint32_t id = 0; id < profile->process_count; id++) {
        const struct process *process = &profile->processes[id];
        if (process->rank == NO_ID || process->job == 0)
            continue;
        if (job != 0 && process->job != job)
            return fail(error,
                        "%s has several jobs, and a summary is of one.\nMerge it without "
                        "--summary, or record each job by itself.",
                        profile->paths[0]);
        job = process->job;
    }
    return true;
}

static bool put_kept_files(struct record_buffer *out, const struct job_summary *summary,
                           const bool *is_kept, GError **error)
{
    uint32_t count = 0;
    for (uint32_t index = 0; index < summary->file_count; index++)
        count += is_kept[index];
    struct pack pack = {0};
    pack_promise(out, count);
    bool fits =
        !out->failed || fail(error, "memory ran out while summarising.\nUse a larger node.");
    for (uint32_t index = 0; fits && index < summary->file_count; index++) {
        const struct source_process_file *file = &summary->files[index];
        fits = !is_kept[index] || pack_add(&pack, out, file->name, span_of(file->contents), error);
    }
    pack_deinit(&pack);
    return fits;
}

static GBytes *write_summary(struct profile *profile, struct job_part part,
                             bool has_all_ranks_whole, GError **error)
{
    if (!check_is_one_job(profile, error))
        return NULL;
    /* What the whole will drop anyway need not travel. */
    if (profile_waits(profile))
        thin_operations(profile_edit_waits(profile),
                        (uint32_t)(OPERATION_LIMIT * MIN(2 * part.share, 1)));
    g_autofree bool *is_kept = choose_telling_files(profile);
    struct record_buffer out = {0};
    recording_put_header(&out);
    struct sums sums = sums_create(profile, is_kept);
    put_sums(&out, profile, sums);
    sums_deinit(&sums);
    if (has_all_ranks_whole)
        note_spreads(profile);
    put_spreads(&out, profile);
    bool is_whole = put_kept_files(&out, profile_summary(profile), is_kept, error);
    GBytes *bytes = is_whole ? g_bytes_new(out.data, out.size) : NULL;
    record_buffer_deinit(&out);
    return bytes;
}

GBytes *summarise_files(struct job_part part, const char *const *paths, uint32_t count,
                        GError **error)
{
    OWNED(profile) *profile = start_profile(part.folder, error);
    for (uint32_t index = 0; profile && index < count; index++) {
        g_autoptr(GBytes) contents = process_file_read(paths[index], error);
        if (!contents || !profile_load_process(profile, paths[index], span_of(contents), error))
            return NULL;
    }
    return profile ? write_summary(profile, part, true, error) : NULL;
}

GBytes *join_summaries(struct job_part part, const GPtrArray *summaries, GError **error)
{
    OWNED(profile) *profile = start_profile(part.folder, error);
    for (unsigned index = 0; profile && index < summaries->len; index++) {
        if (!profile_load_process(profile, SUMMARY_FILE, span_of(summaries->pdata[index]), error))
            return NULL;
    }
    return profile ? write_summary(profile, part, false, error) : NULL;
}

/* The lowest rank is always kept. */
bool summary_has_ranks(GBytes *summary)
{
    struct byte_reader file = bytes_reader(span_of(summary).data, span_of(summary).size);
    bytes_take(&file, RECORDING_HEADER_SIZE);
    for (struct record record; recording_read_record(&file, &record) == RECORD_GOOD;) {
        if (record.type == RECORD_PACKED_FILE)
            return true;
    }
    return false;
}
