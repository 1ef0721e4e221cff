#include "profile/loading/count_costs.h"

#include "support/array.h"

enum {
    ROW_INDEX_STEP = 4096
};

/* Finds the row that an item has for the thread at hand. Rows from `first` on are that thread's. */
struct row_index {
    struct costs *costs;
    size_t first;
    GArray *rows; /* By item: one more than its newest row. */
};

struct count_costs {
    struct profile *profile;
    struct count_definitions *definitions;
    const struct count_folds *folds;
    uint32_t instructions; /* The metric. */
    uint32_t *first_steps; /* By block, an index into `steps`; NO_ID until it is needed. */
    uint32_t *steps;       /* The location of each instruction; NO_ID until it has run. */
    uint32_t step_count;
    uint32_t thread;
    struct row_index self;
    struct row_index calls;
    struct id_map jumps;
};

struct count_costs *count_costs_create(struct image *image, struct count_definitions *definitions,
                                       const struct count_folds *folds)
{
    struct profile *profile = image->profile;
    profile_expect_addresses(profile, definitions->block_count);
    struct count_costs *costs = g_new(struct count_costs, 1);
    *costs = (struct count_costs){
        .profile = profile,
        .definitions = definitions,
        .instructions = image->metrics[EVENT_INSTRUCTIONS],
        .folds = folds,
        .first_steps = id_array_create(definitions->block_count),
        .self = {&profile->self_costs, 0, g_array_new(false, true, sizeof(uint32_t))},
        .calls = {&profile->call_costs, 0, g_array_new(false, true, sizeof(uint32_t))},
    };
    return costs;
}

void count_costs_destroy(struct count_costs *costs)
{
    g_array_unref(costs->self.rows);
    g_array_unref(costs->calls.rows);
    g_free(costs->first_steps);
    g_free(costs->steps);
    g_free(costs);
}

static size_t row_of(struct row_index *index, uint32_t item, uint32_t thread)
{
    if (item >= index->rows->len)
        g_array_set_size(index->rows, item + ROW_INDEX_STEP);
    uint32_t *row = &g_array_index(index->rows, uint32_t, item);
    if (*row <= index->first)
        *row = costs_add_row(index->costs, item, thread, 0) + 1;
    return *row - 1;
}

static uint32_t module_of(struct count_costs *costs, struct counted_place place, uint32_t version)
{
    if (costs->profile->modules[place.module].kind != MODULE_GENERATED)
        return place.module;
    return generated_code_module(&costs->definitions->generated, costs->profile, place.address,
                                 version, place.module);
}

static uint32_t location_of(struct count_costs *costs, struct counted_place place, uint32_t version)
{
    return profile_intern_address(costs->profile, module_of(costs, place, version), place.address);
}

/* Makes sure that the first `length` are known. */
static const uint32_t *locate_steps(struct count_costs *costs, uint32_t block_id, unsigned length)
{
    const struct counted_block *block = &costs->definitions->blocks[block_id];
    if (costs->first_steps[block_id] == NO_ID) {
        costs->first_steps[block_id] = costs->step_count;
        for (unsigned index = 0; index < block->length; index++)
            array_append(costs->steps, costs->step_count, NO_ID);
    }
    uint32_t *locations = &costs->steps[costs->first_steps[block_id]];
    if (locations[length - 1] != NO_ID)
        return locations;
    uint32_t module = module_of(costs, block->start, block->version);
    uint64_t address = block->start.address;
    for (unsigned index = 0; index < length; index++) {
        if (locations[index] == NO_ID)
            locations[index] = profile_intern_address(costs->profile, module, address);
        address += costs->definitions->shapes->data[block->first_step + index] & SHAPE_LENGTH;
    }
    return locations;
}

static void add_self(struct count_costs *costs, uint32_t location, uint32_t metric, uint64_t value,
                     bool counts_executions)
{
    size_t row = row_of(&costs->self, location, costs->thread);
    costs_add(costs->self.costs, row, metric, value);
    if (counts_executions)
        costs->self.costs->tallies[row] += value;
}

uint32_t count_costs_location(struct count_costs *costs, struct counted_place place)
{
    return location_of(costs, place, 0);
}

uint32_t count_costs_edge(struct count_costs *costs, struct counted_place site,
                          struct counted_place target)
{
    uint32_t from = location_of(costs, site, 0);
    return profile_intern_edge(costs->profile, from, location_of(costs, target, 0));
}

static size_t call_row(struct count_costs *costs, struct counted_place site,
                       struct counted_place target)
{
    return row_of(&costs->calls, count_costs_edge(costs, site, target), costs->thread);
}

static void add_calls(struct count_costs *costs, struct counted_place site,
                      struct counted_place target, uint64_t calls)
{
    size_t row = call_row(costs, site, target);
    costs->calls.costs->tallies[row] += calls;
}

static void add_jump(struct count_costs *costs, struct jump jump)
{
    struct profile *profile = costs->profile;
    uint32_t id =
        id_map_intern(&costs->jumps, id_pair(jump.source, jump.target), profile->jump_count);
    if (id < profile->jump_count)
        profile->jumps[id].taken += jump.taken;
    else
        profile_add_jump(profile, jump);
}

/* Charges the events of the path's instruction `index` to `locations[index * stride]`. */
static void add_charges(struct count_costs *costs, const struct counter_definition *path,
                        uint64_t times, const uint32_t *locations, unsigned stride)
{
    const struct counted_block *block = &costs->definitions->blocks[path->block];
    unsigned last = path->length - 1;
    for (uint32_t number = 0; number < block->charge_count; number++) {
        struct block_charge charge = costs->definitions->charges[block->first_charge + number];
        if (charge.index <= last || (path->transfer & TRANSFER_THROUGH_STUB))
            add_self(costs, locations[stride * MIN(charge.index, last)], charge.metric,
                     times * charge.amount, false);
    }
}

static void add_instructions(struct count_costs *costs, const struct counter_definition *path,
                             uint64_t times)
{
    const struct counted_block *block = &costs->definitions->blocks[path->block];
    const uint32_t *locations = locate_steps(costs, path->block, path->length);
    unsigned last = path->length - 1;
    for (unsigned index = 0; index <= last; index++)
        add_self(costs, locations[index], costs->instructions, times, true);
    add_charges(costs, path, times, locations, 1);
    if (path->transfer & TRANSFER_JUMP) {
        bool is_conditional =
            costs->definitions->shapes->data[block->first_step + last] & SHAPE_CONDITIONAL;
        add_jump(costs,
                 (struct jump){locations[last], location_of(costs, path->target, block->version),
                               costs->thread, is_conditional, .taken = times});
    }
}

static void add_to_fold(struct count_costs *costs, const struct counter_definition *path,
                        uint64_t times, struct fold *fold)
{
    struct counted_place start = costs->definitions->blocks[path->block].start;
    if (fold->location == NO_ID)
        fold->location = location_of(costs, start, 0);
    add_self(costs, fold->location, costs->instructions, times * path->length, true);
    add_charges(costs, path, times, &fold->location, 0);
    /* These tell in whose context the target ran. */
    bool stays = path->target.module == start.module && path->target.address >= fold->start &&
                 path->target.address < fold->end;
    if ((path->transfer & (TRANSFER_JUMP | TRANSFER_CALL)) == TRANSFER_JUMP && !stays)
        add_jump(costs, (struct jump){fold->location, location_of(costs, path->target, 0),
                                      costs->thread, .taken = times});
}

static struct counted_place call_site(const struct count_costs *costs,
                                      const struct counter_definition *path)
{
    const struct counted_block *block = &costs->definitions->blocks[path->block];
    struct counted_place site = block->start;
    site.address += counted_steps_size(costs->definitions, block, path->length - 1);
    return site;
}

static void add_path(struct count_costs *costs, const struct counter_definition *path,
                     uint64_t times)
{
    struct fold *fold = fold_of(costs->folds, path->block);
    if (fold)
        add_to_fold(costs, path, times, fold);
    else
        add_instructions(costs, path, times);
    if (path->transfer & TRANSFER_CALL)
        add_calls(costs, call_site(costs, path), path->target, times);
}

static void add_count(struct count_costs *costs, struct count count)
{
    const struct counter_definition *counter = &costs->definitions->counters[count.counter];
    if (counter->kind == COUNTER_PATH) {
        add_path(costs, counter, count.value);
    } else if (counter->kind == COUNTER_CALLS) {
        add_calls(costs, counter->site, counter->target, count.value);
    } else if (counter->kind == COUNTER_INCLUSIVE) {
        costs_add(costs->calls.costs, call_row(costs, counter->site, counter->target),
                  counter->metric, count.value);
    } else {
        add_self(costs, location_of(costs, counter->site, 0),
                 counter->kind == COUNTER_MASKED ? MASKED_COLUMN : counter->metric, count.value,
                 counter->kind == COUNTER_REPEATS);
    }
}

void count_costs_prefetch(const struct count_costs *costs, struct counted_place place)
{
    profile_prefetch_address(costs->profile, place.module, place.address);
}

static void prefetch_places(const struct count_costs *costs, struct count count)
{
    const struct counter_definition *counter = &costs->definitions->counters[count.counter];
    bool is_call = counter->kind == COUNTER_INCLUSIVE || counter->kind == COUNTER_CALLS;
    if (counter->kind != COUNTER_PATH) {
        count_costs_prefetch(costs, counter->site);
    } else {
        const struct fold *fold = fold_of(costs->folds, counter->block);
        if (!fold || fold->location == NO_ID)
            count_costs_prefetch(costs, costs->definitions->blocks[counter->block].start);
        is_call = counter->transfer & TRANSFER_CALL;
        if (is_call)
            count_costs_prefetch(costs, call_site(costs, counter));
    }
    if (is_call)
        count_costs_prefetch(costs, counter->target);
}

void count_costs_add(struct count_costs *costs, uint32_t thread, const struct count *counts,
                     size_t count)
{
    struct profile *profile = costs->profile;
    uint32_t first_jump = profile->jump_count;
    costs->thread = thread;
    costs->self.first = profile->self_costs.count;
    costs->calls.first = profile->call_costs.count;
    for (size_t index = 0; index < count; index++) {
        prefetch_places(costs, counts[MIN(index + PREFETCH_LEAD, count - 1)]);
        add_count(costs, counts[index]);
    }

    for (uint32_t id = first_jump; id < profile->jump_count; id++) {
        struct jump *jump = &profile->jumps[id];
        size_t row = row_of(&costs->self, jump->source, thread);
        jump->executed = jump->is_conditional ? profile->self_costs.tallies[row] : jump->taken;
    }
    id_map_deinit(&costs->jumps);
}
