#include "analysis/hangs/hang.h"

#include "analysis/hangs/verdict.h"
#include "analysis/parallel/mpi_sites.h"
#include "analysis/view/own_code.h"
#include "support/array.h"

const char *standing_name(const struct standing *standing)
{
    static const char *const names[] = {
        [STANDING_RUNNING] = "computing", [STANDING_ASLEEP] = "asleep", [STANDING_ENDED] = "ended"};
    return standing->call ?: names[standing->state];
}

uint32_t standing_own_frame(const struct view *view, const struct standing *standing)
{
    uint32_t frame = standing->frame;
    if (frame != NO_ID && !is_own_function(view->profile, view->frames[frame].function))
        frame = mpi_context_caller(view, frame, true);
    return frame == NO_ID ? standing->frame : frame;
}

static uint32_t extend_key(struct id_map *keys, uint32_t key, uint32_t more)
{
    return id_map_intern(keys, id_pair(key, more), keys->count);
}

/* Ranks that compute are alike if they are in one function. */
static uint32_t group_key(const struct view *view, struct id_map *keys,
                          const struct standing *standing)
{
    uint32_t key = extend_key(keys, NO_ID, g_quark_from_string(standing_name(standing)));
    bool has_line = standing->state != STANDING_RUNNING;
    for (uint32_t frame = standing_own_frame(view, standing); frame != NO_ID;
         frame = mpi_context_caller(view, frame, true), has_line = true) {
        key = extend_key(keys, key, view->frames[frame].function);
        key = extend_key(keys, key, has_line ? view_location(view, frame)->line : 0);
    }
    return key;
}

static void join_group(struct rank_group *group, const struct standing *standing)
{
    GArray *ranks = group->ranks;
    if (ranks->len == 0 || g_array_index(ranks, uint32_t, ranks->len - 1) != standing->rank)
        g_array_append_val(ranks, standing->rank);
    group->lasted = MIN(group->lasted, standing->lasted);
    for (uint32_t index = 0; index < standing->partner_count; index++)
        group->has_one_tag &= standing->partners[index].tag == group->tag;
}

static struct rank_group start_group(const struct standing *standing)
{
    bool has_tag = standing->partner_count > 0 && standing->partners[0].kind <= PARTNER_SOURCE;
    return (struct rank_group){.first = standing,
                               .ranks = g_array_new(false, false, sizeof(uint32_t)),
                               .lasted = standing->lasted,
                               .has_one_tag = has_tag,
                               .tag = has_tag ? standing->partners[0].tag : NO_ID};
}

/* Of the standings that `is_wanted` selects, or of all for NULL. */
static void gather_groups(struct hang *hang, const struct wait_graph *graph, const bool *is_wanted)
{
    const struct standings *standings = &hang->standings;
    struct id_map keys = {0}, ids = {0};
    hang->standing_groups = id_array_create(standings->count);
    for (uint32_t index = 0; index < standings->count; index++) {
        const struct standing *standing = &standings->all[index];
        if (is_wanted && !is_wanted[index])
            continue;
        uint32_t id =
            id_map_intern(&ids, group_key(hang->view, &keys, standing), hang->group_count);
        if (id == hang->group_count)
            array_append(hang->groups, hang->group_count, start_group(standing));
        join_group(&hang->groups[id], standing);
        hang->standing_groups[index] = id;
    }
    id_map_deinit(&keys);
    id_map_deinit(&ids);
    for (struct rank_group *group = hang->groups; group < hang->groups + hang->group_count; group++)
        group->awaited = group->first->partner_count > 0
                             ? awaited_ranks(graph, standings, group->ranks)
                             : g_array_new(false, false, sizeof(uint32_t));
}

static void drop_groups(struct hang *hang)
{
    for (uint32_t id = 0; id < hang->group_count; id++) {
        g_array_unref(hang->groups[id].ranks);
        g_array_unref(hang->groups[id].awaited);
    }
    g_clear_pointer(&hang->groups, g_free);
    g_clear_pointer(&hang->standing_groups, g_free);
    hang->group_count = 0;
}

/* NULL unless it holds an open call. Ranks that have ended are in every view. */
static bool *select_standings(const struct view *view, const struct standings *standings)
{
    g_autofree bool *is_wanted = g_new(bool, standings->count);
    bool has_call = false;
    for (uint32_t index = 0; index < standings->count; index++) {
        const struct standing *standing = &standings->all[index];
        bool is_in_focus =
            standing->frame == NO_ID ? !view->in_focus : view_in_focus(view, standing->frame);
        is_wanted[index] =
            standing->thread == NO_ID || (view->threads[standing->thread] && is_in_focus);
        has_call |= is_wanted[index] && standing->call;
    }
    return has_call ? g_steal_pointer(&is_wanted) : NULL;
}

struct hang *hang_create(const struct view *view)
{
    OWNED(hang) *hang = g_new0(struct hang, 1);
    hang->view = view_whole(view);
    hang->standings = find_standings(hang->view);
    g_autofree bool *is_wanted = select_standings(hang->view, &hang->standings);
    if (!is_wanted)
        return NULL;
    struct wait_graph graph = wait_graph_create(&hang->standings);
    hang->cycle = find_deadlock(&graph, &hang->standings);
    gather_groups(hang, &graph, NULL);
    give_verdict(hang);
    drop_groups(hang);
    gather_groups(hang, &graph, is_wanted);
    wait_graph_deinit(&graph);
    return g_steal_pointer(&hang);
}

void hang_destroy(struct hang *hang)
{
    drop_groups(hang);
    standings_deinit(&hang->standings);
    g_clear_pointer(&hang->cycle, g_array_unref);
    g_free(hang->verdict);
    g_free(hang);
}
