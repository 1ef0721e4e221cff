#include "analysis/view/run_facts.h"

#include <signal.h>

#include "analysis/view/processes.h"
#include "profile/loading/job_summary.h"
#include "profile/loading/load_mpi.h"
#include "profile/loading/load_periods.h"

static bool is_wanted(const struct profile *profile, uint32_t process)
{
    return profile->wanted_job == 0 || profile->processes[process].job == profile->wanted_job;
}

static uint32_t count_threads(const struct profile *profile)
{
    struct id_map seen = {0};
    for (uint32_t id = 0; id < profile->thread_count; id++) {
        const struct thread *thread = &profile->threads[id];
        if (is_wanted(profile, thread->process) && thread_role(profile, id) != ROLE_POOL &&
            (profile->processes[thread->process].ending != ENDING_EXEC || thread->number > 0))
            id_map_intern(&seen, id_pair(thread->process, thread->number), 0);
    }
    uint32_t count = seen.count;
    id_map_deinit(&seen);
    return MAX(count, 1);
}

/* The image after an exec is in a file of its own if only one of the two is a static program. */
static bool has_successor(const struct profile *profile, const struct process *process)
{
    for (uint32_t id = 0; process->is_last_image && id < profile->process_count; id++) {
        const struct process *other = &profile->processes[id];
        if (other->pid == process->pid && other->host == process->host &&
            other->start > process->start)
            return true;
    }
    return !process->is_last_image;
}

static void judge_endings(struct run_facts *facts, const struct profile *profile,
                          const struct id_map *pids)
{
    g_autofree bool *began_mpi = g_new0(bool, profile->process_count + 1);
    const struct mpi_data *mpi = profile_mpi(profile);
    for (uint32_t span = 0; mpi && span < mpi->span_count; span++)
        began_mpi[profile->threads[mpi->spans[span].main_thread].process] = true;
    for (uint32_t id = profile->process_count; id-- > 0;) {
        const struct process *process = &profile->processes[id];
        if (!is_wanted(profile, id))
            continue;
        uint32_t parent = id_map_find(pids, process_key(process, process->parent_pid));
        /* A program may well kill its own helpers, or let them fail. */
        bool is_principal = parent == NO_ID || began_mpi[id] ||
                            (process->rank != NO_ID && profile->processes[parent].rank == NO_ID);
        if (is_principal && is_unfinished(process))
            facts->cut_short = process;
        if (is_principal && process->ending == ENDING_EXIT && process->ending_code != 0)
            facts->failed = process;
        if (is_principal && process->ending == ENDING_EXEC && !has_successor(profile, process))
            facts->vanished = process;
    }
    facts->is_finished = !facts->cut_short;
}

/* A window lasts as long as any process runs in it, and a phase as long as in any one rank. */
static uint64_t kept_elapsed(const struct profile *profile)
{
    uint64_t first_start = UINT64_MAX, last_end = 0, longest = 0;
    for (uint32_t id = 0; id < profile->process_count; id++) {
        const struct process *process = &profile->processes[id];
        if (!is_wanted(profile, id) || process->elapsed == 0)
            continue;
        uint64_t start = MAX(process->start, profile_periods(profile)->origin + profile->cut.from);
        first_start = MIN(first_start, start);
        last_end = MAX(last_end, start + process->elapsed);
        if (profile->world_size == 0 || process->rank != NO_ID)
            longest = MAX(longest, process->elapsed);
    }
    return profile->cut.phases || last_end == 0 ? longest : last_end - first_start;
}

struct run_facts gather_run_facts(const struct profile *profile)
{
    struct run_facts facts = {.threads = count_threads(profile)};
    struct id_map pids = {0}, ranks = {0};
    uint64_t first_start = UINT64_MAX, last_end = 0;
    for (uint32_t id = 0; id < profile->process_count; id++) {
        const struct process *process = &profile->processes[id];
        if (!is_wanted(profile, id))
            continue;
        if (process->pid != 0)
            id_map_intern(&pids, process_key(process, process->pid), id);
        if (process->rank != NO_ID)
            id_map_intern(&ranks, process->rank, id);
        first_start = MIN(first_start, process->start);
        last_end = MAX(last_end, process->start + process_lifetime(process));
        facts.processes += process->ending != ENDING_EXEC;
        facts.user_time += process->user_time;
        facts.system_time += process->system_time;
        facts.samples += process->samples;
        facts.complete_stacks += process->complete_stacks;
        facts.lost_samples += process->lost_samples;
    }
    /* The time between separate runs is nobody's. */
    facts.elapsed = profile->path_count == 1 && last_end > first_start ? last_end - first_start : 0;
    if (facts.elapsed > 0 && profile_is_cut(profile))
        facts.elapsed = kept_elapsed(profile);
    facts.ranks = ranks.count;
    facts.processes = MAX(facts.processes, 1);
    judge_endings(&facts, profile, &pids);
    id_map_deinit(&pids);
    id_map_deinit(&ranks);
    return facts;
}

static const char *signal_name(uint32_t number)
{
    static const char *const names[] = {
        [SIGHUP] = "SIGHUP",   [SIGINT] = "SIGINT",   [SIGQUIT] = "SIGQUIT", [SIGILL] = "SIGILL",
        [SIGTRAP] = "SIGTRAP", [SIGABRT] = "SIGABRT", [SIGBUS] = "SIGBUS",   [SIGFPE] = "SIGFPE",
        [SIGKILL] = "SIGKILL", [SIGUSR1] = "SIGUSR1", [SIGSEGV] = "SIGSEGV", [SIGUSR2] = "SIGUSR2",
        [SIGPIPE] = "SIGPIPE", [SIGALRM] = "SIGALRM", [SIGTERM] = "SIGTERM", [SIGXCPU] = "SIGXCPU",
    };
    return number < G_N_ELEMENTS(names) ? names[number] : NULL;
}

char *describe_ending(const struct process *process)
{
    switch (process->ending) {
    case ENDING_EXIT:
        return g_strdup_printf("exited %u", process->ending_code);
    case ENDING_EXEC:
        return g_strdup("ran exec");
    case ENDING_STOPPED:
        return g_strdup("ran on");
    case ENDING_UNKNOWN:
        return g_strdup("unknown");
    case ENDING_SIGNAL:
        if (signal_name(process->ending_code))
            return g_strdup_printf("killed by %s", signal_name(process->ending_code));
        return g_strdup_printf("killed by signal %u", process->ending_code);
    default:
        return g_strdup("running or killed");
    }
}
