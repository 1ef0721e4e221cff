#include "profile/tree/spread.h"

#include "profile/tree/context_nodes.h"
#include "profile/tree/strays.h"
#include "support/array.h"

enum {
    RESOLUTION = 1000 * 1000 /* Less than one part in so many is not divided in proportion. */
};

/* Rows of one table and one pool, by the pool's own numbers for their real functions. */
struct pool_rows {
    uint32_t *rows;
    uint32_t *functions;
    uint32_t count;
    struct grouping by_function;
};

/* Givers are rows of stack_costs, and takers are places. */
struct spreading {
    struct profile *profile;
    uint32_t *places;
    uint32_t *function_numbers; /* By function id; valid where `functions` agrees. */
    uint32_t *functions;
    uint32_t function_count;
    uint32_t *place_takers; /* By place; likewise valid where the takers agree. */
    uint32_t *node_rows;    /* By node: its latest row. */
    uint32_t node_row_count;
    uint32_t pool, metric;
    struct sharing own; /* Has room for the pool's rows. */
    struct strays *strays;
};

static void add_at(struct spreading *spreading, uint32_t parent, uint32_t place, uint32_t thread,
                   uint64_t amount)
{
    struct costs *costs = &spreading->profile->stack_costs;
    uint32_t node = profile_intern_node(spreading->profile, parent, place);
    while (spreading->node_row_count <= node)
        array_append(spreading->node_rows, spreading->node_row_count, NO_ID);
    costs_add(costs, costs_row_of(costs, &spreading->node_rows[node], node, thread),
              spreading->metric, amount);
}

static void move_beside(void *argument, uint32_t row, uint32_t place, uint64_t amount)
{
    struct spreading *spreading = argument;
    struct costs *costs = &spreading->profile->stack_costs;
    struct node entry = spreading->profile->nodes[costs->items[row]];
    if (entry.location == place)
        costs_add(costs, row, spreading->metric, amount);
    else
        add_at(spreading, entry.parent, place, costs->threads[row], amount);
}

/* Code that no context accounts for, as in a file that was cut, has no known caller. */
static void move_below(void *argument, uint32_t row, uint32_t place, uint64_t amount)
{
    struct spreading *spreading = argument;
    struct profile *profile = spreading->profile;
    if (row != NO_ID) {
        uint32_t entry = profile->nodes[profile->stack_costs.items[row]].location;
        profile->functions[profile_real_function(profile, place)].flags |=
            profile->functions[profile->locations[entry].function].flags & FUNCTION_ESTIMATED_SELF;
        add_at(spreading, profile->stack_costs.items[row], place, profile->stack_costs.threads[row],
               amount);
        return;
    }
    uint32_t marker = profile_intern_address(profile, MARKER_MODULE, MARKER_INCOMPLETE_STACK);
    add_at(spreading, profile_intern_node(profile, NO_ID, marker), place, spreading->pool, amount);
}

/* Returns their sum. */
static uint64_t list_takers(struct spreading *spreading, const struct pool_rows *selves,
                            uint32_t function)
{
    const struct costs *costs = &spreading->profile->self_costs;
    struct sharing *own = &spreading->own;
    uint64_t sum = own->taker_count = 0;
    for_each_member (index, selves->by_function, function) {
        uint64_t amount = costs_value(costs, selves->rows[*index], spreading->metric);
        uint32_t place = spreading->places[costs->items[selves->rows[*index]]];
        uint32_t *taker = &spreading->place_takers[place];
        if (amount == 0)
            continue;
        if (*taker >= own->taker_count || own->takers[*taker].id != place)
            own->takers[ *taker = own->taker_count++] = (struct portion){.id = place};
        own->takers[*taker].amount += amount;
        sum += amount;
    }
    return sum;
}

/* Returns whether the contexts' rows are right as they are, as for a function with one place. */
static bool list_givers(struct spreading *spreading, const struct pool_rows *contexts,
                        uint32_t function, uint64_t wanted)
{
    const struct profile *profile = spreading->profile;
    const struct costs *costs = &profile->stack_costs;
    struct sharing *own = &spreading->own;
    bool is_in_place = own->taker_count <= 1;
    own->giver_count = 0;
    for_each_member (index, contexts->by_function, function) {
        uint32_t row = contexts->rows[*index];
        uint64_t amount = costs_value(costs, row, spreading->metric);
        if (amount == 0)
            continue;
        own->givers[own->giver_count++] = (struct portion){.amount = amount, .id = row};
        is_in_place = is_in_place && amount <= wanted &&
                      profile->nodes[costs->items[row]].location == own->takers->id;
        wanted -= amount;
    }
    return is_in_place && wanted == 0;
}

static void spread_function(struct spreading *spreading, uint32_t function, uint64_t least)
{
    struct profile *profile = spreading->profile;
    const struct sharing *own = &spreading->own;
    if (own->giver_count > 1 && own->taker_count > 1)
        profile->functions[function].flags |= FUNCTION_ESTIMATED_LINES;
    for (uint32_t index = 0; index < own->giver_count; index++)
        profile->stack_costs.values[spreading->metric][own->givers[index].id] = 0;
    portions_sort(own->givers, own->giver_count);
    portions_sort(own->takers, own->taker_count);
    share_out(own, least, move_beside, spreading);
    /* The largest context is the last to be served. */
    if (own->giver_count > 1 && own->givers->left > 0)
        profile->functions[function].flags |= FUNCTION_ESTIMATED_SELF;
    strays_add(spreading->strays, function, own);
}

static struct pool_rows list_rows(struct spreading *spreading, const struct row_groups *groups,
                                  uint32_t pool, bool are_of_nodes)
{
    const struct profile *profile = spreading->profile;
    struct pool_rows list = {0};
    list.rows = row_groups_list(groups, pool, &list.count);
    list.functions = id_array_create(list.count);
    for (uint32_t index = 0; index < list.count; index++) {
        uint32_t location =
            are_of_nodes ? profile->nodes[profile->stack_costs.items[list.rows[index]]].location
                         : profile->self_costs.items[list.rows[index]];
        uint32_t function = profile_real_function(profile, location);
        uint32_t *number = &spreading->function_numbers[function];
        if (*number >= spreading->function_count || spreading->functions[*number] != function)
            spreading->functions[ *number = spreading->function_count++] = function;
        list.functions[index] = *number;
    }
    return list;
}

static void spread_pool(struct spreading *spreading, const struct row_groups *context_groups,
                        const struct row_groups *self_groups, uint32_t pool, const uint64_t *least)
{
    spreading->pool = pool;
    spreading->function_count = 0;
    struct pool_rows lists[] = {list_rows(spreading, context_groups, pool, true),
                                list_rows(spreading, self_groups, pool, false)};
    for (struct pool_rows *list = lists; list < lists + G_N_ELEMENTS(lists); list++)
        list->by_function =
            grouping_create(list->functions, list->count, spreading->function_count);
    g_autofree struct portion *givers = g_new(struct portion, lists[0].count + 1);
    g_autofree struct portion *takers = g_new(struct portion, lists[1].count + 1);
    spreading->own = (struct sharing){.givers = givers, .takers = takers};
    for (uint32_t metric = 0; metric < spreading->profile->metric_count; metric++) {
        spreading->metric = metric;
        for (uint32_t number = 0; number < spreading->function_count; number++) {
            uint64_t wanted = list_takers(spreading, &lists[1], number);
            if (!list_givers(spreading, &lists[0], number, wanted))
                spread_function(spreading, spreading->functions[number], least[metric]);
        }
        strays_match(spreading->strays, move_below, spreading);
    }
    for (struct pool_rows *list = lists; list < lists + G_N_ELEMENTS(lists); list++) {
        grouping_deinit(&list->by_function);
        g_free(list->rows);
        g_free(list->functions);
    }
}

static void move_rows_to_nodes(struct profile *profile, const uint32_t *places,
                               const uint8_t *sides)
{
    struct costs *costs = &profile->stack_costs;
    g_autofree uint32_t *nodes = context_nodes(profile, places, sides);
    for (size_t row = 0; row < costs->count; row++) {
        struct context context = profile->contexts[costs->items[row]];
        /* Passing on to another piece of a function is no call. */
        if (context.parent != NO_ID && context.edge != NO_ID &&
            profile->edges[context.edge].is_inner)
            costs->tallies[row] = 0;
    }
    costs_map_items(costs, nodes, profile->node_count);
}

void spread_contexts(struct profile *profile, struct tree_savings savings)
{
    g_autofree uint32_t *places = tree_places(profile, savings.folds_trifles);
    move_rows_to_nodes(profile, places, savings.sides);
    g_autofree uint32_t *pools = id_array_create(profile->thread_count);
    for (uint32_t thread = 0; thread < profile->thread_count; thread++)
        pools[thread] = profile->threads[thread].pool;
    OWNED(row_groups) *contexts =
        row_groups_create(&profile->stack_costs, pools, profile->thread_count);
    OWNED(row_groups) *selves =
        row_groups_create(&profile->self_costs, pools, profile->thread_count);
    uint64_t least[METRIC_LIMIT] = {0};
    for (uint32_t metric = 0; metric < profile->metric_count; metric++)
        least[metric] = costs_total(&profile->self_costs, metric) / RESOLUTION;

    g_autofree uint32_t *function_numbers = id_array_create(profile->function_count);
    g_autofree uint32_t *functions = id_array_create(profile->function_count);
    g_autofree uint32_t *place_takers = id_array_create(profile->location_count);
    OWNED(strays) *strays = strays_create(profile);
    struct spreading spreading = {.profile = profile,
                                  .strays = strays,
                                  .places = places,
                                  .function_numbers = function_numbers,
                                  .functions = functions,
                                  .place_takers = place_takers};
    for (uint32_t pool = 0; pool < profile->thread_count; pool++)
        spread_pool(&spreading, contexts, selves, pool, least);
    g_free(spreading.node_rows);
}
