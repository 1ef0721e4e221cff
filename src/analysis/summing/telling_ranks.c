#include "analysis/summing/telling_ranks.h"

#include "profile/loading/job_summary.h"
#include "profile/loading/load_memory.h"
#include "profile/loading/load_mpi.h"
#include "support/array.h"

enum trait {
    TRAIT_ANY, /* Ties go to the lowest rank. */
    TRAIT_BUSY,
    TRAIT_IDLE,
    TRAIT_LARGE,
    TRAIT_FAILED,
    TRAIT_COUNT,
};

static const uint32_t places[TRAIT_COUNT] = {
    [TRAIT_ANY] = 1, [TRAIT_BUSY] = 3, [TRAIT_IDLE] = 1, [TRAIT_LARGE] = 1, [TRAIT_FAILED] = 1};

struct candidate {
    uint32_t rank;
    bool calls_mpi;
    uint64_t scores[TRAIT_COUNT];
};

static void add_process(struct candidate *candidate, const struct profile *profile, uint32_t id,
                        const struct mpi_span *span)
{
    const struct process *process = &profile->processes[id];
    const struct footprint *footprint = process_footprint(profile, id);
    uint64_t *scores = candidate->scores;
    candidate->calls_mpi |= span != NULL;
    if (span)
        scores[TRAIT_BUSY] += span->elapsed - MIN(span->elapsed, span->in_mpi);
    else if (!profile_mpi(profile))
        scores[TRAIT_BUSY] += process->user_time + process->system_time;
    scores[TRAIT_IDLE] = UINT64_MAX - scores[TRAIT_BUSY];
    scores[TRAIT_LARGE] = MAX(scores[TRAIT_LARGE], footprint ? footprint->peak_resident : 0);
    /* The first to fail, as the others may be its victims. */
    if (process->ending == ENDING_SIGNAL ||
        (process->ending == ENDING_EXIT && process->ending_code))
        scores[TRAIT_FAILED] =
            MAX(scores[TRAIT_FAILED], UINT64_MAX - process->start - process_lifetime(process));
}

static int compare_candidates(const void *left, const void *right, void *context)
{
    const struct candidate *first = left, *second = right;
    enum trait trait = *(const enum trait *)context;
    return compare_values(second->calls_mpi, first->calls_mpi)
               ?: compare_values(second->scores[trait], first->scores[trait])
               ?: compare_values(first->rank, second->rank);
}

static struct id_map choose_ranks(const struct profile *profile)
{
    g_autofree const struct mpi_span **spans = profile_mpi_spans(profile);
    g_autofree struct candidate *candidates = NULL;
    uint32_t count = 0;
    struct id_map indices = {0}, chosen = {0};
    for (uint32_t id = 0; id < profile->process_count; id++) {
        uint32_t rank = profile->processes[id].rank;
        if (rank == NO_ID || process_role(profile, id) != ROLE_KEPT)
            continue;
        uint32_t index = id_map_intern(&indices, rank, count);
        if (index == count)
            array_append(candidates, count, (struct candidate){.rank = rank});
        add_process(&candidates[index], profile, id, spans[id]);
    }
    id_map_deinit(&indices);
    for (enum trait trait = 0; count > 0 && trait < TRAIT_COUNT; trait++) {
        qsort_r(candidates, count, sizeof *candidates, compare_candidates, &trait);
        for (uint32_t place = 0; place < MIN(places[trait], count); place++)
            id_map_intern(&chosen, candidates[place].rank, 0);
    }
    return chosen;
}

bool *choose_telling_files(const struct profile *profile)
{
    const struct job_summary *summary = profile_summary(profile);
    struct id_map ranks = choose_ranks(profile);
    bool *is_kept = g_new0(bool, summary->file_count + 1);
    for (uint32_t index = 0; index < summary->file_count; index++) {
        const struct source_process_file *file = &summary->files[index];
        for (uint32_t id = file->first_process; id < file->end_process; id++)
            is_kept[index] |= id_map_find(&ranks, profile->processes[id].rank) != NO_ID;
    }
    id_map_deinit(&ranks);
    return is_kept;
}
