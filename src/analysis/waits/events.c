#include "analysis/waits/events.h"

#include <string.h>

#include "profile/loading/job_summary.h"
#include "profile/loading/load_mpi.h"
#include "support/array.h"

struct placed_process {
    const struct process *process;
    const struct tick_clock *clock;
    uint32_t host;
    uint16_t run;
};

static int compare_starts(const void *left, const void *right)
{
    return compare_values((*(struct placed_process *const *)left)->process->start,
                          (*(struct placed_process *const *)right)->process->start);
}

/* Runs that were summed have the same ranks and keys: a rank's nth process is of the nth run.
 * A host has one counter, so one clock serves all its processes: that which was measured longest.
 * Returns that process for each host. */
static const struct placed_process **place_processes(struct placed_process *placed, uint32_t count,
                                                     uint32_t *host_count)
{
    g_autofree struct placed_process **order = g_new(struct placed_process *, count + 1);
    for (uint32_t id = 0; id < count; id++)
        order[id] = &placed[id];
    qsort(order, count, sizeof *order, compare_starts);
    const struct placed_process **keepers = g_new0(const struct placed_process *, count + 1);
    g_autofree uint16_t *runs_seen = g_new0(uint16_t, count + 1);
    struct id_map ranks = {0}, names = {0}, hosts = {0};
    for (uint32_t index = 0; index < count; index++) {
        struct placed_process *each = order[index];
        if (!each->clock)
            continue;
        each->run = runs_seen[id_map_intern(&ranks, each->process->rank, ranks.count)]++;
        uint32_t name = id_map_intern(&names, (uintptr_t)each->process->host, names.count);
        each->host = id_map_intern(&hosts, id_pair(each->run, name), hosts.count);
        if (!keepers[each->host] || each->clock->baseline > keepers[each->host]->clock->baseline)
            keepers[each->host] = each;
    }
    *host_count = hosts.count;
    id_map_deinit(&ranks);
    id_map_deinit(&names);
    id_map_deinit(&hosts);
    return keepers;
}

static double system_time(const struct placed_process *keeper, uint64_t origin, uint64_t ticks)
{
    const struct tick_clock *clock = keeper->clock;
    return (double)(int64_t)(keeper->process->start + clock->elapsed - origin) +
           (double)(int64_t)(ticks - clock->ticks) * clock->tick;
}

static bool sends_at_once(const struct mpi_cost *cost)
{
    enum {
        ALWAYS_BUFFERED = 1024 /* Bytes. Libraries' limits start at a few times this. */
    };
    /* MPI_Start may start a synchronous send. */
    return cost->kind == MPI_KIND_POINT_TO_POINT &&
           cost->bytes_sent < ALWAYS_BUFFERED * cost->calls && !strcasestr(cost->call, "ssend") &&
           !g_str_has_prefix(cost->call, "MPI_Start");
}

struct events events_create(const struct profile *profile)
{
    const struct wait_data *data = profile_waits(profile);
    const struct mpi_cost *costs = profile_mpi(profile)->costs;
    g_autofree struct placed_process *placed = g_new0(struct placed_process, data->clock_count + 1);
    for (uint32_t id = 0; id < data->clock_count; id++) {
        const struct process *process = placed[id].process = &profile->processes[id];
        if (data->clocks[id].tick > 0 && process_role(profile, id) != ROLE_POOL &&
            (process->rank != NO_ID || process->job == 0))
            placed[id].clock = &data->clocks[id];
    }
    struct events events = {.all = g_new(struct event, data->operation_count + 1),
                            .sorted = g_new(struct event *, data->operation_count + 1),
                            .thinning = data->thinning};
    g_autofree const struct placed_process **keepers =
        place_processes(placed, data->clock_count, &events.host_count);
    g_autofree const struct mpi_span **spans = profile_mpi_spans(profile);
    for (uint32_t index = 0; index < data->operation_count; index++) {
        const struct kept_operation *kept = &data->operations[index];
        const struct placed_process *owner = &placed[kept->process];
        if (!owner->clock || !passes_thinning(data, kept))
            continue;
        const struct placed_process *keeper = keepers[owner->host];
        uint64_t origin = keepers[0]->process->start;
        const struct mpi_cost *cost = &costs[kept->operation.site];
        /* A summed rank's sites are those of its pool. */
        bool is_pooled = profile->threads[cost->thread].process != kept->process;
        events.sorted[events.count] = &events.all[events.count];
        events.all[events.count++] = (struct event){
            .operation = &kept->operation,
            .entered = system_time(keeper, origin, kept->operation.entered),
            .left = system_time(keeper, origin, kept->operation.left),
            .tick = keeper->clock->tick,
            .thread = is_pooled && spans[kept->process] ? spans[kept->process]->main_thread
                                                        : cost->thread,
            .host = owner->host,
            .run = owner->run,
            .sends_at_once = kept->operation.party == PARTY_SENDER && sends_at_once(cost),
            .kept_from = kept->kept_from,
            .kept_to = kept->kept_to};
    }
    events_sort(&events);
    return events;
}

void events_deinit(struct events *events)
{
    g_free(events->all);
    g_free(events->sorted);
}

static uint64_t meeting_of(const struct event *event)
{
    return (uint64_t)event->run << KEY_BITS | event->operation->key;
}

/* Which of a meeting's four ranges it belongs to. */
static uint32_t range_of(const struct event *event)
{
    return (event->operation->party != PARTY_RECEIVER) * 2U +
           !(event->operation->steps & OPERATION_STARTS);
}

/* Comparing copies spares following two pointers in each step. */
struct sort_key {
    uint64_t meeting;
    uint32_t range;
    double entered;
    struct event *event;
};

static int compare_keys(const void *left_pointer, const void *right_pointer)
{
    const struct sort_key *left = left_pointer, *right = right_pointer;
    if (left->meeting != right->meeting)
        return compare_values(left->meeting, right->meeting);
    return compare_values(left->range, right->range)
               ?: compare_values(left->entered, right->entered);
}

void events_sort(struct events *events)
{
    g_autofree struct sort_key *keys = g_new(struct sort_key, events->count + 1);
    for (uint32_t index = 0; index < events->count; index++) {
        struct event *event = &events->all[index];
        keys[index] = (struct sort_key){meeting_of(event), range_of(event), event->entered, event};
    }
    qsort(keys, events->count, sizeof *keys, compare_keys);
    for (uint32_t index = 0; index < events->count; index++)
        events->sorted[index] = keys[index].event;
}

bool next_meeting(const struct events *events, struct meeting *meeting)
{
    struct event *const *first = meeting->all.end ?: events->sorted;
    struct event *const *end = events->sorted + events->count, *const *next = first;
    struct event_range *ranges[] = {&meeting->receivers.starts, &meeting->receivers.ends,
                                    &meeting->others.starts, &meeting->others.ends};
    for (uint32_t range = 0; range < G_N_ELEMENTS(ranges); range++) {
        ranges[range]->first = next;
        while (next < end && meeting_of(*next) == meeting_of(*first) && range_of(*next) == range)
            next++;
        ranges[range]->end = next;
    }
    meeting->all = (struct event_range){first, next};
    return first < end;
}

const struct event *meeting_root(const struct meeting *meeting)
{
    struct event_range starts = meeting->others.starts;
    for (struct event *const *each = starts.first; each < starts.end; each++) {
        if ((*each)->operation->party == PARTY_ROOT)
            return *each;
    }
    return NULL;
}
