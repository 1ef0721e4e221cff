#include "profile/loading/ranks.h"

#include <string.h>

#include "recording/rank.h"
#include "support/array.h"
#include "support/ranges.h"

#define SKIPPED_LAUNCHER "skipped launcher"
#define ATTENDANCE "attendance of ranks"

enum {
    CODE_BITS = 8,
    NUMBERS_BEFORE_WORDS = 5, /* In an image record, with the count of words. */
};

enum fate {
    FATE_FINISHED,
    FATE_MISSING,
    FATE_SIGNALLED,
    FATE_UNFINALIZED,
    FATE_UNENDED,
};

/* In how many of the profiles that are read together a rank is, and is not. */
struct attendance {
    uint32_t present, absent;
};

bool profile_skips_launcher(struct profile *profile, struct byte_reader fields)
{
    bytes_span(&fields); /* The host. */
    const char *executable = profile_span_text(profile, bytes_span(&fields));
    for (int skipped = 0; skipped < NUMBERS_BEFORE_WORDS; skipped++)
        bytes_number(&fields);
    bytes_span(&fields);
    struct byte_span second = bytes_span(&fields);
    g_autofree char *second_word = g_strndup((const char *)second.data, second.size);
    if (!starts_job((const char *[]){executable, second_word}))
        return is_launcher_daemon(executable);
    profile_attach(profile, SKIPPED_LAUNCHER, (void *)executable, NULL);
    return true;
}

/* "Rank 3" or "Ranks 0-2, 5": those from `first` on with its outcome, which are then cleared. */
static char *take_ranks(uint32_t *outcomes, uint32_t first, uint32_t world_size, bool *are_several)
{
    uint32_t outcome = outcomes[first], count = 0;
    g_autofree uint32_t *ranks = NULL;
    for (uint32_t rank = first; rank < world_size; rank++) {
        if (outcomes[rank] != outcome)
            continue;
        outcomes[rank] = FATE_FINISHED;
        array_append(ranks, count, rank);
    }
    g_autofree char *list = describe_ranges(ranks, count);
    *are_several = count > 1;
    return g_strdup_printf("Rank%s %s of %u", count > 1 ? "s" : "", list, world_size);
}

static void warn(struct profile *profile, const char *ranks, bool are_several, uint32_t outcome)
{
    const char *was = are_several ? "were" : "was";
    int code = (int)(outcome & ((1 << CODE_BITS) - 1));
    switch (outcome >> CODE_BITS) {
    case FATE_MISSING:
        profile_add_note(profile, true,
                         "%s %s missing, so all figures are of the other ranks. Every rank must "
                         "run under sonde and reach the profile's folder, or be named with --pid.",
                         ranks, are_several ? "are" : "is");
        break;
    case FATE_SIGNALLED:
        profile_add_note(profile, true, "%s %s killed by signal %d (%s).", ranks, was, code,
                         strsignal(code));
        break;
    case FATE_UNFINALIZED:
        profile_add_note(profile, true, "%s exited with status %d before MPI_Finalize.", ranks,
                         code);
        break;
    default:
        profile_add_note(profile, true, "%s %s killed outright, or %s still running.", ranks, was,
                         are_several ? "are" : "is");
        break;
    }
}

/* A fate and its code, as one number. */
static uint32_t outcome_of(const struct process *process, const struct mpi_span *span)
{
    enum fate fate = FATE_FINISHED;
    if (!process)
        fate = FATE_MISSING;
    else if (process->ending == ENDING_SIGNAL)
        fate = FATE_SIGNALLED;
    else if (process->ending == ENDING_NONE)
        fate = FATE_UNENDED;
    else if (span && !span->is_finalized && process->ending != ENDING_STOPPED)
        fate = FATE_UNFINALIZED;
    bool has_code = fate == FATE_SIGNALLED || fate == FATE_UNFINALIZED;
    return fate << CODE_BITS | (has_code ? process->ending_code & ((1 << CODE_BITS) - 1) : 0);
}

/* Of a rank's processes, the one that matters called MPI_Init, or else lasted longest. */
static bool matters_more(const struct job_member *member, const struct job_member *leader)
{
    if (!leader || member->span || leader->span)
        return !leader || member->span;
    return leader->process->ending == ENDING_EXEC ||
           (member->process->ending != ENDING_EXEC &&
            process_lifetime(member->process) > process_lifetime(leader->process));
}

static uint32_t *find_outcomes(const struct job *job)
{
    g_autofree const struct job_member **leaders = g_new0(const struct job_member *, job->size);
    for (uint32_t index = 0; index < job->member_count; index++) {
        const struct job_member *member = &job->members[index];
        if (matters_more(member, leaders[member->process->rank]))
            leaders[member->process->rank] = member;
    }
    uint32_t *outcomes = g_new(uint32_t, job->size);
    for (uint32_t rank = 0; rank < job->size; rank++) {
        const struct job_member *leader = leaders[rank];
        outcomes[rank] =
            leader ? outcome_of(leader->process, leader->span) : outcome_of(NULL, NULL);
    }
    return outcomes;
}

void profile_check_launcher(struct profile *profile, bool has_ranks)
{
    const char *launcher = profile_attachment(profile, SKIPPED_LAUNCHER);
    if (launcher && !has_ranks) {
        profile_add_note(profile, true,
                         "%s ran, but none of its ranks was recorded. They must reach sonde and "
                         "the profile's folder.",
                         launcher);
    }
    profile_attach(profile, SKIPPED_LAUNCHER, NULL, NULL);
}

/* `place` may be NULL. */
static void warn_of_all(struct profile *profile, uint32_t *outcomes, uint32_t size,
                        const char *place)
{
    for (uint32_t rank = 0; rank < size; rank++) {
        uint32_t outcome = outcomes[rank];
        if (outcome == FATE_FINISHED)
            continue;
        bool are_several;
        g_autofree char *ranks = take_ranks(outcomes, rank, size, &are_several);
        g_autofree char *subject = g_strconcat(ranks, place, NULL);
        warn(profile, subject, are_several, outcome);
    }
}

/* Takes the missing ranks out of `outcomes`, as another profile may have them. */
static void take_attendance(struct profile *profile, uint32_t *outcomes, uint32_t size)
{
    GArray *ranks = profile_attachment(profile, ATTENDANCE);
    if (!ranks) {
        ranks = g_array_new(false, true, sizeof(struct attendance));
        profile_attach(profile, ATTENDANCE, ranks, (GDestroyNotify)g_array_unref);
    }
    g_array_set_size(ranks, MAX(ranks->len, size));
    for (uint32_t rank = 0; rank < size; rank++) {
        struct attendance *attendance = &g_array_index(ranks, struct attendance, rank);
        bool is_missing = outcomes[rank] == outcome_of(NULL, NULL);
        attendance->absent += is_missing;
        attendance->present += !is_missing;
        outcomes[rank] = is_missing ? FATE_FINISHED : outcomes[rank];
    }
}

void profile_check_ranks(struct profile *profile, const struct job *job, bool names_job)
{
    if (job->size < 2)
        return;
    g_autofree uint32_t *outcomes = find_outcomes(job);
    g_autofree char *place = names_job ? g_strdup_printf(" in job %u", job->number) : NULL;
    if (!names_job)
        take_attendance(profile, outcomes, job->size);
    warn_of_all(profile, outcomes, job->size, place);
}

void profile_check_missing_ranks(struct profile *profile)
{
    const GArray *ranks = profile_attachment(profile, ATTENDANCE);
    if (!ranks)
        return;
    const struct attendance *each = (const struct attendance *)ranks->data;
    uint32_t runs = 0;
    for (uint32_t rank = 0; rank < ranks->len; rank++)
        runs = MAX(runs, each[rank].present);
    g_autofree uint32_t *outcomes = g_new(uint32_t, ranks->len);
    for (uint32_t rank = 0; rank < ranks->len; rank++) {
        bool is_missing = each[rank].absent > 0 && each[rank].present < runs;
        outcomes[rank] = is_missing ? outcome_of(NULL, NULL) : FATE_FINISHED;
    }
    warn_of_all(profile, outcomes, ranks->len, NULL);
}
