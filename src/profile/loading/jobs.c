#include "profile/loading/jobs.h"

#include "base/text.h"
#include "profile/loading/load_mpi.h"
#include "profile/loading/ranks.h"
#include "support/array.h"

/* A launcher's ranks know their job, except in format 1. An MPI program that ran without a launcher
 * beside those is a job by itself. */
static void number_jobs(struct profile *profile, uint32_t first_process)
{
    uint32_t last_job = 0;
    for (uint32_t id = first_process; id < profile->process_count; id++)
        last_job = MAX(last_job, profile->processes[id].job);
    for (uint32_t id = first_process; id < profile->process_count; id++) {
        struct process *process = &profile->processes[id];
        if (process->rank != NO_ID && process->job == 0)
            process->job = last_job > 0 && process->job_size == 1 ? ++last_job : 1;
    }
}

static void add_member(struct job *job, struct job_member member)
{
    const struct process *process = member.process;
    job->number = process->job;
    job->size = MAX(job->size, process->job_size);
    array_append(job->members, job->member_count, member);
}

static struct job *gather_jobs(const struct profile *profile, uint32_t first_process,
                               uint32_t *count)
{
    g_autofree const struct mpi_span **spans = profile_mpi_spans(profile);
    struct job *jobs = NULL;
    struct id_map places = {0};
    for (uint32_t id = first_process; id < profile->process_count; id++) {
        const struct process *process = &profile->processes[id];
        if (process->rank == NO_ID)
            continue;
        uint32_t place = id_map_intern(&places, process->job, *count);
        if (place == *count)
            array_append(jobs, *count, (struct job){0});
        add_member(&jobs[place], (struct job_member){process, spans[id]});
    }
    id_map_deinit(&places);
    return jobs;
}

static const struct process *longest_process(const struct job *job)
{
    const struct job_member *longest = job->members;
    for (const struct job_member *member = longest; member < job->members + job->member_count;
         member++) {
        /* A rank's wrapper script outlasts its program. */
        if (!member->span != !longest->span
                ? member->span != NULL
                : process_lifetime(member->process) > process_lifetime(longest->process))
            longest = member;
    }
    return longest->process;
}

/* The one that was asked for, or else the one that took the most time of its ranks. */
static const struct job *choose_job(const struct job *jobs, uint32_t count, uint32_t wanted)
{
    const struct job *largest = NULL;
    double most = -1;
    for (const struct job *job = jobs; job < jobs + count; job++) {
        double time = (double)process_lifetime(longest_process(job)) * job->size;
        if (job->number == wanted)
            return job;
        if (time > most) {
            largest = job;
            most = time;
        }
    }
    return largest;
}

void profile_separate_jobs(struct profile *profile, uint32_t first_process)
{
    number_jobs(profile, first_process);
    uint32_t count = 0;
    g_autofree struct job *jobs = gather_jobs(profile, first_process, &count);
    const struct job *chosen = choose_job(jobs, count, profile->wanted_job);
    profile->world_size = chosen ? chosen->size : 0;
    profile_check_launcher(profile, count > 0);
    if (count > 1 && profile->wanted_job == 0) {
        const char *program = longest_process(chosen)->executable;
        profile_add_note(profile, true,
                         "The run had %u jobs. Totals cover them all, but ranks and MPI figures "
                         "are those of the largest, job %u (%s). Choose one with --job N.",
                         count, chosen->number, text_file_name(program ?: "?"));
    }
    for (const struct job *job = jobs; job < jobs + count; job++) {
        if (profile->wanted_job == 0 || job == chosen)
            profile_check_ranks(profile, job, count > 1);
        g_free(job->members);
    }
    for (uint32_t id = first_process; chosen && id < profile->process_count; id++) {
        if (profile->processes[id].job != chosen->number)
            profile->processes[id].rank = NO_ID;
    }
}
