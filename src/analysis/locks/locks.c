#include "analysis/locks/locks.h"

#include "analysis/view/own_code.h"
#include "profile/loading/load_locks.h"
#include "profile/naming/variables.h"
#include "support/array.h"
#include "symbols/identity.h"

/* The locks of one array are one. */
static char *name_lock(const struct profile *profile, const struct lock_wait *wait)
{
    if (wait->module == MARKER_MODULE)
        return g_strdup(wait->is_merged ? "[other locks]" : "[unnamed]");
    const struct static_variable *variable =
        variable_at(profile_variables(profile, wait->module), wait->address);
    if (!variable)
        return g_strdup_printf("%s+%#" G_GINT64_MODIFIER "x",
                               profile_module_name(profile, wait->module), wait->address);
    return variable->scope ? g_strconcat(variable->scope, "::", variable->name, NULL)
                           : g_strdup(variable->name);
}

static uint32_t own_place(const struct profile *profile, uint32_t node)
{
    return node == NO_ID ? NO_ID : own_call_of_node(profile, node).location;
}

static uint32_t any_place(const struct profile *profile, uint32_t node)
{
    return node == NO_ID ? NO_ID : profile_outermost(profile, profile->nodes[node].location);
}

static uint32_t first_known(uint32_t location, uint32_t other)
{
    return location != NO_ID ? location : other;
}

static uint64_t with_line(uint64_t key, const struct profile *profile, uint32_t id)
{
    const struct location *place = id == NO_ID ? NULL : &profile->locations[id];
    return identity_with_number(key, place ? id_pair(place->function, place->line) : UINT64_MAX);
}

static void add_wait(struct lock_analysis *analysis, struct id_map *ids,
                     const struct profile *profile, const struct lock_wait *wait)
{
    static const char *const kinds[LOCK_ACCESS_COUNT] = {
        [LOCK_MUTEX] = "mutex", [LOCK_READ] = "read", [LOCK_WRITE] = "write"};
    g_autofree char *lock = name_lock(profile, wait);
    /* Where a library's function took the lock, the release's stack leads back to own code. */
    uint32_t own_holder =
        first_known(own_place(profile, wait->taker), own_place(profile, wait->release));
    struct contention row = {
        .kind = kinds[wait->access],
        .waiter = first_known(own_place(profile, wait->waiter), any_place(profile, wait->waiter)),
        .holder = first_known(own_holder, any_place(profile, wait->taker))};
    uint64_t key = identity_with_text(identity_with_number(0, wait->access), lock);
    key = with_line(with_line(key, profile, row.waiter), profile, row.holder);
    uint32_t id = id_map_intern(ids, key, analysis->row_count);
    if (id == analysis->row_count) {
        row.lock = g_steal_pointer(&lock);
        array_append(analysis->rows, analysis->row_count, row);
    }
    analysis->rows[id].wait += wait->time;
    analysis->rows[id].waits += wait->count;
    analysis->rows[id].open_waits += wait->is_open;
    analysis->wait += wait->time;
    analysis->has_merged |= wait->is_merged;
}

static int longest_first(const void *left_pointer, const void *right_pointer)
{
    const struct contention *left = left_pointer, *right = right_pointer;
    return compare_values(right->wait, left->wait) ?: compare_values(left->waiter, right->waiter);
}

struct lock_analysis *locks_analyse(const struct view *view)
{
    view = view_whole(view);
    const struct profile *profile = view->profile;
    const struct lock_data *data = profile_locks(profile);
    if (!data)
        return NULL;
    struct lock_analysis *analysis = g_new0(struct lock_analysis, 1);
    g_autofree bool *has_waited = g_new0(bool, profile->thread_count + 1);
    struct id_map ids = {0};
    for (uint32_t index = 0; index < data->wait_count; index++) {
        const struct lock_wait *wait = &data->waits[index];
        bool is_in_focus = !view->in_focus || (wait->waiter != NO_ID &&
                                               view->in_focus[view->item_frames[wait->waiter]]);
        if (view->threads[wait->thread] && is_in_focus) {
            add_wait(analysis, &ids, profile, wait);
            has_waited[profile->threads[wait->thread].whole] = true;
        }
    }
    id_map_deinit(&ids);
    array_sort(analysis->rows, analysis->row_count, longest_first);
    uint32_t wall = profile_find_metric(profile, "wall");
    for (size_t row = 0; wall != NO_ID && row < view->costs->count; row++) {
        uint32_t thread = view->costs->threads[row];
        if (view->threads[thread] &&
            (analysis->has_merged || has_waited[profile->threads[thread].whole]))
            analysis->thread_time += costs_value(view->costs, row, wall);
    }
    analysis->thread_time = MAX(analysis->thread_time, analysis->wait);
    return analysis;
}

void lock_analysis_destroy(struct lock_analysis *analysis)
{
    for (uint32_t index = 0; index < analysis->row_count; index++)
        g_free(analysis->rows[index].lock);
    g_free(analysis->rows);
    g_free(analysis);
}
