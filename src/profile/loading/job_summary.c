#include "profile/loading/job_summary.h"

#include "recording/memory_records.h"
#include "support/array.h"

#define ATTACHMENT "job summary"

static void destroy_summary(void *pointer)
{
    struct job_summary *summary = pointer;
    for (uint32_t index = 0; index < summary->file_count; index++) {
        g_free(summary->files[index].name);
        g_bytes_unref(summary->files[index].contents);
    }
    g_free(summary->files);
    g_free(summary->roles);
    g_free(summary->threads);
    g_free(summary->spreads);
    costs_deinit(&summary->totals);
    id_map_deinit(&summary->spread_ids);
    g_free(summary);
}

bool is_summary_folder(const char *path)
{
    g_autofree char *file = g_build_filename(path, SUMMARY_FILE, NULL);
    return g_file_test(file, G_FILE_TEST_EXISTS);
}

const struct job_summary *profile_summary(const struct profile *profile)
{
    return profile_attachment(profile, ATTACHMENT);
}

struct job_summary *profile_edit_summary(struct profile *profile)
{
    if (!profile_summary(profile))
        profile_attach(profile, ATTACHMENT, g_new0(struct job_summary, 1), destroy_summary);
    return profile_attachment(profile, ATTACHMENT);
}

void profile_drop_idle_summary(struct profile *profile)
{
    const struct job_summary *summary = profile_summary(profile);
    if (summary && !summary->is_growing && summary->role_count == 0)
        profile_attach(profile, ATTACHMENT, NULL, NULL);
}

bool summary_skips_record(struct profile *profile, uint64_t type)
{
    switch (type - type % RECORD_FAMILY_SIZE) {
    case RECORD_FAMILY_CORE:
    case RECORD_FAMILY_SAMPLES:
    case RECORD_FAMILY_OPENMP:
    case RECORD_FAMILY_MPI:
    case RECORD_FAMILY_WAITS:
    case RECORD_FAMILY_PERIODS:
        return false;
    case RECORD_FAMILY_TIMELINE:
        return profile_summary(profile) && profile_summary(profile)->is_growing;
    default:
        if (type == RECORD_FOOTPRINT || !profile_summary(profile) ||
            profile->wishes.wants_kept_details)
            return false;
        return profile_edit_summary(profile)->has_skipped_details = true;
    }
}

enum summary_role process_role(const struct profile *profile, uint32_t process)
{
    const struct job_summary *summary = profile_summary(profile);
    return summary && process < summary->role_count ? summary->roles[process] : ROLE_KEPT;
}

void set_process_role(struct profile *profile, uint32_t process, enum summary_role role)
{
    struct job_summary *summary = profile_edit_summary(profile);
    while (summary->role_count <= process)
        array_append(summary->roles, summary->role_count, ROLE_KEPT);
    summary->roles[process] = (uint8_t)role;
}

struct summary_thread summary_thread(const struct profile *profile, uint32_t thread)
{
    const struct job_summary *summary = profile_summary(profile);
    return summary && thread < summary->thread_count ? summary->threads[thread]
                                                     : (struct summary_thread){0};
}

struct summary_thread *edit_summary_thread(struct profile *profile, uint32_t thread)
{
    struct job_summary *summary = profile_edit_summary(profile);
    while (summary->thread_count <= thread)
        array_append(summary->threads, summary->thread_count, (struct summary_thread){0});
    return &summary->threads[thread];
}

bool selects_pools(const struct profile *profile, const bool *threads)
{
    const struct job_summary *summary = profile_summary(profile);
    for (uint32_t id = 0; summary && id < summary->thread_count; id++) {
        if (threads[id] && summary->threads[id].members > 0)
            return true;
    }
    return false;
}

char *describe_kept_ranks(const struct profile *profile)
{
    g_autofree uint8_t *roles = g_new0(uint8_t, profile->world_size + 1);
    for (uint32_t id = 0; id < profile->process_count; id++)
        roles[MIN(profile->processes[id].rank, profile->world_size)] |=
            1 << process_role(profile, id);
    GString *text = g_string_new(NULL);
    for (uint32_t rank = 0; rank < profile->world_size; rank++) {
        if (roles[rank] == 1 << ROLE_KEPT)
            g_string_append_printf(text, "%s%u", text->len ? "," : "", rank);
    }
    return g_string_free(text, false);
}

void summary_add_spread(struct job_summary *summary, struct rank_spread spread)
{
    uint32_t id = id_map_intern(&summary->spread_ids, spread.digest, summary->spread_count);
    if (id == summary->spread_count) {
        array_append(summary->spreads, summary->spread_count, spread);
        return;
    }
    struct rank_spread *known = &summary->spreads[id];
    if (spread.most > known->most ||
        (spread.most == known->most && spread.most_rank < known->most_rank)) {
        known->most = spread.most;
        known->most_rank = spread.most_rank;
    }
    known->least = MIN(known->least, spread.least);
    known->sum += spread.sum;
    known->ranks += spread.ranks;
}

bool summary_find_spread(const struct profile *profile, uint32_t ranks, struct rank_spread *spread)
{
    const struct job_summary *summary = profile_summary(profile);
    uint32_t id = id_map_find(&summary->spread_ids, spread->digest);
    if (id == NO_ID || summary->spreads[id].sum != spread->sum ||
        summary->spreads[id].ranks > ranks)
        return false;
    *spread = summary->spreads[id];
    spread->least = spread->ranks == ranks ? spread->least : 0;
    return true;
}
