#include "analysis/hangs/standings.h"

#include <signal.h>

#include "analysis/parallel/runtimes.h"
#include "base/clock.h"
#include "profile/loading/job_summary.h"
#include "profile/loading/load_mpi.h"
#include "profile/loading/load_samples.h"
#include "support/array.h"

/* A rank records itself about once a second, so a briefer call has probably ended since. */
static const uint64_t shortest_open_call = 100 * MILLISECOND;

enum {
    MOST_MISSING_RANKS = 1 << 17 /* Keeps a damaged count from sizing the tables. */
};

struct finder {
    struct standings *standings;
    const struct view *view;
    const struct mpi_data *data;
    bool *is_in_mpi;     /* By frame. */
    uint32_t *sleepers;  /* By thread: an index into profile_sleepers. */
    struct id_map peers; /* From the id of some members and a rank among them to a world rank. */
    struct id_map own_sides; /* From a communicator plus a process. */
};

static uint32_t members_id(const struct standings *standings, uint64_t communicator, uint32_t side)
{
    return id_map_find(&standings->member_ids, communicator + side);
}

struct members members_of(const struct standings *standings, uint64_t communicator, uint32_t side)
{
    uint32_t id = members_id(standings, communicator, side);
    return id == NO_ID ? (struct members){0} : standings->members[id];
}

static void add_member(struct finder *finder, struct mpi_membership membership, uint32_t world_rank)
{
    struct standings *standings = finder->standings;
    uint32_t id = id_map_intern(&standings->member_ids, membership.communicator + membership.side,
                                standings->members_count);
    if (id == standings->members_count)
        array_append(standings->members, standings->members_count, (struct members){0});
    uint32_t known = finder->peers.count;
    id_map_intern(&finder->peers, id_pair(id, membership.rank), world_rank);
    if (finder->peers.count > known)
        array_append(standings->members[id].ranks, standings->members[id].count, world_rank);
    if (membership.side)
        id_map_intern(&finder->own_sides, membership.communicator + membership.process,
                      membership.side);
}

/* NO_ID for a process of another job. */
static uint32_t rank_of(const struct finder *finder, uint32_t id)
{
    const struct process *process = &finder->view->profile->processes[id];
    uint32_t rank = process->rank == NO_ID && process->job == 0 ? 0 : process->rank;
    return rank < finder->standings->rank_count ? rank : NO_ID;
}

static void find_members(struct finder *finder)
{
    for (uint32_t rank = 0; rank < finder->standings->rank_count; rank++)
        add_member(finder, (struct mpi_membership){WORLD_COMMUNICATOR, .rank = rank}, rank);
    const struct mpi_presences *presences = &finder->data->presences;
    for (uint32_t id = 0; id < presences->membership_count; id++) {
        uint32_t rank = rank_of(finder, presences->memberships[id].process);
        if (rank != NO_ID)
            add_member(finder, presences->memberships[id], rank);
    }
}

static struct partner translate(const struct finder *finder, struct mpi_partner partner,
                                uint32_t process)
{
    uint32_t own_side = id_map_find(&finder->own_sides, partner.communicator + process);
    uint32_t side = own_side == NO_ID ? 0 : 3 - own_side;
    uint32_t id = members_id(finder->standings, partner.communicator, side);
    bool has_peer = partner.kind <= PARTNER_SOURCE && partner.peer != NO_ID && id != NO_ID;
    return (struct partner){partner.kind, partner.communicator, side,
                            has_peer ? id_map_find(&finder->peers, id_pair(id, partner.peer))
                                     : NO_ID,
                            partner.kind <= PARTNER_SOURCE ? partner.tag : NO_ID};
}

static void take_call(const struct finder *finder, struct standing *standing,
                      const struct mpi_presence *presence, uint32_t process)
{
    const struct mpi_cost *cost = &finder->data->costs[presence->cost];
    standing->state = STANDING_IN_CALL;
    standing->call = cost->call;
    standing->frame = finder->view->frames[finder->view->item_frames[cost->node]].parent;
    standing->lasted = presence->lasted;
    standing->since -= MIN(presence->lasted, presence->recorded);
    standing->is_polling = presence->is_polling;
    standing->has_more_partners = presence->has_more_partners;
    standing->partners = finder->standings->partners + presence->first_partner;
    standing->partner_count = presence->partner_count;
    for (uint32_t index = 0; index < presence->partner_count; index++)
        standing->partners[index] = translate(
            finder, finder->data->presences.partners[presence->first_partner + index], process);
}

/* A sleeping thread cannot record itself, so what was seen from outside is the later news. */
static void take_sleep(const struct finder *finder, struct standing *standing,
                       const struct sleeper *sleeper, const struct process *process)
{
    const struct view *view = finder->view;
    uint64_t end = process->start + process_lifetime(process);
    uint32_t frame = view->item_frames[sleeper->node], entry = NO_ID;
    for (; frame != NO_ID && finder->is_in_mpi[frame]; frame = view->frames[frame].parent)
        entry = frame;
    if (entry != NO_ID && standing->call && frame == standing->frame) {
        standing->lasted = MAX(standing->lasted, end - MIN(end, standing->since));
        return;
    }
    *standing = (struct standing){
        .rank = standing->rank,
        .thread = standing->thread,
        .state = entry == NO_ID ? STANDING_ASLEEP : STANDING_IN_CALL,
        .call = entry == NO_ID ? NULL : view->profile->functions[view->frames[entry].function].name,
        .frame = frame,
        .since = end - MIN(end, sleeper->time),
        .lasted = sleeper->time};
}

static bool has_crashed(const struct process *process)
{
    static const uint64_t faults =
        1 << SIGILL | 1 << SIGABRT | 1 << SIGBUS | 1 << SIGFPE | 1 << SIGSEGV;
    return process->ending == ENDING_SIGNAL && process->ending_code < 64 &&
           faults >> process->ending_code & 1;
}

static void add_standing(struct finder *finder, const struct mpi_presence *presence)
{
    const struct view *view = finder->view;
    uint32_t id = view->profile->threads[presence->thread].process;
    const struct process *process = &view->profile->processes[id];
    uint32_t last_seen =
        presence->last_sample == NO_ID ? NO_ID : view->item_frames[presence->last_sample];
    struct standing standing = {rank_of(finder, id), presence->thread, STANDING_RUNNING,
                                .frame = last_seen, .since = process->start + presence->recorded};
    if (presence->cost != NO_ID)
        take_call(finder, &standing, presence, id);
    bool has_aborted = g_strcmp0(standing.call, "MPI_Abort") == 0;
    if (finder->sleepers[presence->thread] != NO_ID)
        take_sleep(finder, &standing,
                   &g_array_index(profile_sleepers(view->profile), struct sleeper,
                                  finder->sleepers[presence->thread]),
                   process);
    if (standing.lasted < shortest_open_call && !has_aborted)
        standing =
            (struct standing){standing.rank, standing.thread, STANDING_RUNNING, .frame = last_seen};
    bool has_ended = has_aborted || has_crashed(process) ||
                     (process->ending == ENDING_EXIT && standing.state != STANDING_IN_CALL);
    if (standing.rank != NO_ID && (has_aborted || !has_ended))
        array_append(finder->standings->all, finder->standings->count, standing);
}

static int compare_standings(const void *left_pointer, const void *right_pointer)
{
    const struct standing *left = left_pointer, *right = right_pointer;
    return compare_values(id_pair(left->rank, left->thread), id_pair(right->rank, right->thread));
}

static void arrange_by_rank(struct standings *standings)
{
    g_autofree bool *is_known = g_new0(bool, standings->rank_count);
    for (uint32_t id = 0; id < standings->count; id++)
        is_known[standings->all[id].rank] = true;
    for (uint32_t rank = 0; rank < standings->rank_count; rank++) {
        if (!is_known[rank])
            array_append(standings->all, standings->count,
                         (struct standing){rank, NO_ID, STANDING_ENDED, .frame = NO_ID});
    }
    array_sort(standings->all, standings->count, compare_standings);
    standings->firsts = g_new(uint32_t, standings->rank_count + 1);
    standings->firsts[standings->rank_count] = standings->count;
    for (uint32_t id = standings->count; id-- > 0;)
        standings->firsts[standings->all[id].rank] = id;
}

static uint32_t *index_sleepers(const struct profile *profile)
{
    const GArray *sleepers = profile_sleepers(profile);
    uint32_t *indices = id_array_create(profile->thread_count);
    for (uint32_t index = 0; sleepers && index < sleepers->len; index++)
        indices[g_array_index(sleepers, struct sleeper, index).thread] = index;
    return indices;
}

struct standings find_standings(const struct view *view)
{
    const struct mpi_data *data = profile_mpi(view->profile);
    /* The ranks of several runs have nothing to do with each other. */
    if (!data || data->presences.thread_count == 0 || view->profile->path_count > 1 ||
        profile_summary(view->profile) ||
        view->profile->world_size > view->profile->process_count + MOST_MISSING_RANKS)
        return (struct standings){0};
    struct standings standings = {.rank_count = MAX(view->profile->world_size, 1),
                                  .partners =
                                      g_new0(struct partner, data->presences.partner_count + 1)};
    g_autofree bool *is_in_mpi = frames_in_mpi(view);
    g_autofree uint32_t *sleepers = index_sleepers(view->profile);
    struct finder finder = {&standings, view, data, is_in_mpi, .sleepers = sleepers};
    find_members(&finder);
    for (uint32_t id = 0; id < data->presences.thread_count; id++)
        add_standing(&finder, &data->presences.threads[id]);
    id_map_deinit(&finder.peers);
    id_map_deinit(&finder.own_sides);
    bool has_call = false;
    for (uint32_t id = 0; id < standings.count; id++)
        has_call |= standings.all[id].state == STANDING_IN_CALL;
    if (has_call)
        arrange_by_rank(&standings);
    else
        standings_deinit(&standings);
    return standings;
}

void standings_deinit(struct standings *standings)
{
    for (uint32_t id = 0; id < standings->members_count; id++)
        g_free(standings->members[id].ranks);
    g_free(standings->members);
    g_free(standings->all);
    g_free(standings->firsts);
    g_free(standings->partners);
    id_map_deinit(&standings->member_ids);
    *standings = (struct standings){0};
}
