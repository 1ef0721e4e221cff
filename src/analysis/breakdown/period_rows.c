#include "analysis/breakdown/period_rows.h"

#include <math.h>

#include "profile/loading/load_periods.h"
#include "support/array.h"

/* Numbers the periods and processes that the keys tell apart. */
struct groups {
    const struct breakdown *breakdown;
    struct id_map phases, periods, ids;
};

static uint32_t phase_number(struct groups *groups, const char *phase)
{
    return id_map_intern(&groups->phases, (uintptr_t)phase, groups->phases.count);
}

static uint32_t group_of(struct groups *groups, uint32_t process, const char *phase, uint64_t slice)
{
    uint32_t *const *values = groups->breakdown->values;
    uint64_t key = (values[KEY_TIME] ? slice << 20 : 0) +
                   (values[KEY_PHASE] ? phase_number(groups, phase) : 0);
    uint32_t period = id_map_intern(&groups->periods, key, groups->periods.count);
    uint32_t owner = values[KEY_PROCESS] ? process
                     : values[KEY_RANK]  ? groups->breakdown->view->profile->processes[process].rank
                                         : 0;
    return id_map_intern(&groups->ids, id_pair(owner, period), groups->ids.count);
}

static uint32_t group_of_thread(struct groups *groups, uint32_t id)
{
    const struct thread *thread = &groups->breakdown->view->profile->threads[id];
    return group_of(groups, thread->process, thread->phase, thread->slice);
}

/* A script that starts the ranks is in its first phase all along, and so counts only by itself. */
static bool *find_timed_processes(const struct breakdown *breakdown)
{
    const struct profile *profile = breakdown->view->profile;
    bool *is_timed = g_new0(bool, profile->process_count + 1), has_ranks = false;
    for (uint32_t id = 0; id < profile->thread_count; id++)
        has_ranks |= breakdown->view->threads[id] && profile_thread_rank(profile, id) != NO_ID;
    bool only_ranks = has_ranks && !breakdown->values[KEY_RANK] && !breakdown->values[KEY_PROCESS];
    for (uint32_t id = 0; id < profile->thread_count; id++)
        is_timed[profile->threads[id].process] |=
            breakdown->view->threads[id] &&
            (!only_ranks || profile_thread_rank(profile, id) != NO_ID);
    return is_timed;
}

static void add_to_sum(struct id_map *ids, uint64_t *sums, uint64_t key, uint64_t amount,
                       uint64_t *greatest)
{
    uint64_t *sum = &sums[id_map_intern(ids, key, ids->count)];
    *sum += amount;
    *greatest = MAX(*greatest, *sum);
}

/* By the index of a period's time: whether its phase began more than once in its process. */
static bool *find_steps(struct groups *groups, const struct periods *periods)
{
    g_autofree uint32_t *places = id_array_create(periods->time_count);
    g_autofree uint64_t *entries = g_new0(uint64_t, periods->time_count + 1);
    struct id_map phases = {0};
    for (uint32_t index = 0; index < periods->time_count; index++) {
        const struct period_time *time = &periods->times[index];
        places[index] = id_map_intern(
            &phases, id_pair(time->process, phase_number(groups, time->phase)), index);
        entries[places[index]] += time->entries;
    }
    id_map_deinit(&phases);
    bool *is_step = g_new(bool, periods->time_count + 1);
    for (uint32_t index = 0; index < periods->time_count; index++)
        is_step[index] = entries[places[index]] > 1;
    return is_step;
}

/* By group. */
static struct period_facts *sum_times(struct groups *groups)
{
    const struct profile *profile = groups->breakdown->view->profile;
    const struct periods *periods = profile_periods(profile);
    g_autofree bool *is_timed = find_timed_processes(groups->breakdown);
    struct period_facts *facts =
        g_new0(struct period_facts, periods->time_count + profile->thread_count + 1);
    g_autofree uint64_t *elapsed = g_new0(uint64_t, periods->time_count + 1);
    g_autofree uint64_t *entries = g_new0(uint64_t, periods->time_count + 1);
    g_autofree uint64_t *stepping = g_new0(uint64_t, periods->time_count + 1);
    g_autofree bool *is_step = find_steps(groups, periods);
    struct id_map stays = {0}, phases = {0};
    for (uint32_t index = 0; index < periods->time_count; index++) {
        const struct period_time *time = &periods->times[index];
        if (!is_timed[time->process])
            continue;
        uint32_t group = group_of(groups, time->process, time->phase, time->slice);
        uint64_t stay = id_pair(group, time->process);
        add_to_sum(&stays, elapsed, stay, time->elapsed, &facts[group].elapsed);
        add_to_sum(&stays, stepping, stay, is_step[index] ? time->elapsed : 0,
                   &facts[group].stepping);
        add_to_sum(&phases, entries,
                   id_pair(id_map_find(&stays, stay), phase_number(groups, time->phase)),
                   time->entries, &facts[group].entries);
    }
    id_map_deinit(&stays);
    id_map_deinit(&phases);
    return facts;
}

static void add_empty_rows(struct breakdown *breakdown, struct groups *groups,
                           const struct period_facts *facts)
{
    const struct view *view = breakdown->view;
    if (!key_list_has_only_periods(&breakdown->keys) || view->frame_count == 0)
        return;
    struct id_map shown = {0};
    for (uint32_t row = 0; row < breakdown->row_count; row++)
        id_map_intern(&shown, group_of_thread(groups, breakdown->rows[row].thread), row);
    breakdown->rows = g_renew(struct breakdown_row, breakdown->rows,
                              breakdown->row_count + view->profile->thread_count);
    for (uint32_t id = 0; id < view->profile->thread_count; id++) {
        uint32_t group = group_of_thread(groups, id), row = breakdown->row_count;
        if (view->threads[id] && facts[group].elapsed > 0 &&
            id_map_intern(&shown, group, row) == row)
            breakdown->rows[breakdown->row_count++] = (struct breakdown_row){.thread = id};
    }
    id_map_deinit(&shown);
}

static int compare_times(const void *left, const void *right, void *context)
{
    const struct profile *profile = context;
    const struct breakdown_row *first = left, *second = right;
    return compare_values(profile->threads[first->thread].slice,
                          profile->threads[second->thread].slice);
}

struct period_facts thread_window(const struct profile *profile, uint32_t thread)
{
    uint64_t slice = profile->threads[thread].slice;
    if (slice == NO_SLICE)
        return (struct period_facts){0};
    uint64_t from = MAX(slice_start(slice), profile->cut.from);
    uint64_t to = MIN(slice_end(slice), profile_window_end(profile));
    return (struct period_facts){.from = from, .to = MAX(from, to)};
}

struct period_facts *breakdown_complete_periods(struct breakdown *breakdown)
{
    const struct profile *profile = breakdown->view->profile;
    struct groups groups = {.breakdown = breakdown};
    g_autofree struct period_facts *by_group = sum_times(&groups);
    struct period_facts *facts = g_new(struct period_facts, profile->thread_count + 1);
    for (uint32_t id = 0; id < profile->thread_count; id++) {
        struct period_facts window =
            breakdown->values[KEY_TIME] ? thread_window(profile, id) : (struct period_facts){0};
        facts[id] = by_group[group_of_thread(&groups, id)];
        facts[id].from = window.from;
        facts[id].to = window.to;
    }
    add_empty_rows(breakdown, &groups, by_group);
    /* This sort is stable, so the rows of one time stay in order of cost. */
    if (breakdown->values[KEY_TIME])
        g_qsort_with_data(breakdown->rows, (int)breakdown->row_count, sizeof *breakdown->rows,
                          compare_times, (void *)profile);
    id_map_deinit(&groups.phases);
    id_map_deinit(&groups.periods);
    id_map_deinit(&groups.ids);
    return facts;
}

char *describe_window(uint64_t from, uint64_t to, uint64_t length)
{
    int decimals = CLAMP((int)ceil(10.3 - log10((double)MAX(length, 1))), 0, 4);
    return g_strdup_printf("%.*f to %.*f s", decimals, (double)from / 1e9, decimals,
                           (double)to / 1e9);
}
