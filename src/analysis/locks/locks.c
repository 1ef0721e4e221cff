#include "analysis/locks/locks.h"

#include <string.h>

#include "analysis/view/own_code.h"
#include "profile/line_key.h"
#include "profile/loading/load_locks.h"
#include "profile/naming/variables.h"
#include "support/array.h"
#include "symbols/identity.h"

struct gathering {
    const struct profile *profile;
    struct lock_analysis *analysis;
    struct id_map row_ids;
    struct id_map name_ids; /* By a lock's place, for its name among the profile's texts. */
};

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

static uint32_t name_id(struct gathering *gathering, const struct lock_wait *wait)
{
    uint64_t key = identity_with_number(
        identity_with_number(0, id_pair(wait->module, wait->is_merged)), wait->address);
    uint32_t id = id_map_find(&gathering->name_ids, key);
    if (id != NO_ID)
        return id;
    g_autofree char *name = name_lock(gathering->profile, wait);
    return id_map_intern(&gathering->name_ids, key,
                         profile_text_id((struct profile *)gathering->profile, name, strlen(name)));
}

static uint32_t own_place(const struct profile *profile, uint32_t node)
{
    return own_call_of_node(profile, node).location;
}

static uint32_t any_place(const struct profile *profile, uint32_t node)
{
    return node == NO_ID ? NO_ID : profile_outermost(profile, profile->nodes[node].location);
}

static uint32_t first_known(uint32_t location, uint32_t other)
{
    return location != NO_ID ? location : other;
}

static void add_wait(struct gathering *gathering, const struct lock_wait *wait)
{
    static const char *const kinds[LOCK_ACCESS_COUNT] = {
        [LOCK_MUTEX] = "mutex", [LOCK_READ] = "read", [LOCK_WRITE] = "write"};
    const struct profile *profile = gathering->profile;
    struct lock_analysis *analysis = gathering->analysis;
    uint32_t name = name_id(gathering, wait);
    /* Where a library's function took the lock, the release's stack leads back to own code. */
    uint32_t own_holder =
        first_known(own_place(profile, wait->taker), own_place(profile, wait->release));
    struct contention row = {
        .lock = profile_text_with_id(profile, name),
        .kind = kinds[wait->access],
        .waiter = first_known(own_place(profile, wait->waiter), any_place(profile, wait->waiter)),
        .holder = first_known(own_holder, any_place(profile, wait->taker))};
    uint64_t key = identity_with_number(line_key(profile, row.waiter), id_pair(name, wait->access));
    key = identity_with_number(key, line_key(profile, row.holder));
    uint32_t id = id_map_intern(&gathering->row_ids, key, analysis->row_count);
    if (id == analysis->row_count)
        array_append(analysis->rows, analysis->row_count, row);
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
    struct gathering gathering = {profile, .analysis = analysis};
    for (uint32_t index = 0; index < data->wait_count; index++) {
        const struct lock_wait *wait = &data->waits[index];
        bool is_in_focus = !view->in_focus || (wait->waiter != NO_ID &&
                                               view->in_focus[view->item_frames[wait->waiter]]);
        if (view->threads[wait->thread] && is_in_focus) {
            add_wait(&gathering, wait);
            has_waited[profile->threads[wait->thread].whole] = true;
        }
    }
    id_map_deinit(&gathering.row_ids);
    id_map_deinit(&gathering.name_ids);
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
    g_free(analysis->rows);
    g_free(analysis);
}
