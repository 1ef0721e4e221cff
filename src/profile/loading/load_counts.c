#include "profile/loading/load_counts.h"

#include "profile/loading/count_contexts.h"
#include "profile/loading/count_owners.h"
#include "profile/naming/store.h"
#include "support/array.h"
#include "support/parallel.h"

/* Past both of these, an image's threads share one set of counts by instruction. Each keeps its own
 * contexts, so its costs by function stay exact. */
enum {
    MOST_SEPARATE_THREADS = 16,
    MOST_SEPARATE_COUNTS = 2 * 1000 * 1000,
};

/* All that one of the profile's threads has counted. A counter may come more than once. */
struct thread_counts {
    uint32_t thread;
    struct count *counts;
    size_t count;
};

struct count_state {
    struct count_definitions definitions;
    struct thread_counts *threads;
    uint32_t thread_count;
    struct run_map thread_ids;
    size_t count_total;
    uint64_t *pooled; /* By counter, once the threads share their counts; else NULL. */
    uint32_t pooled_count;
    struct context_records contexts;
    struct owner_records owners;
    GSList *preparations; /* Of struct parallel_work, on the symbols that folding will need. */
    uint32_t prepared_modules;
};

static void **state_slot(struct image *image)
{
    return &image->family_state[RECORD_FAMILY_COUNTS / RECORD_FAMILY_SIZE];
}

static struct count_state *state_of(struct image *image)
{
    if (!*state_slot(image))
        *state_slot(image) = g_new0(struct count_state, 1);
    return *state_slot(image);
}

struct count_definitions *image_count_definitions(struct image *image)
{
    return &state_of(image)->definitions;
}

static struct thread_counts *counts_of(struct count_state *state, uint32_t thread)
{
    uint32_t index = run_map_intern(&state->thread_ids, thread, state->thread_count);
    if (index == state->thread_count)
        array_append(state->threads, state->thread_count, (struct thread_counts){.thread = thread});
    return &state->threads[index];
}

static bool add_count(struct count_state *state, struct thread_counts *own, uint64_t counter,
                      uint64_t amount)
{
    struct count count = {run_map_find(&state->definitions.counter_ids, counter), amount};
    if (count.counter == NO_ID)
        return false;
    array_append(own->counts, own->count, count);
    state->count_total++;
    return true;
}

static void move_to_pool(struct count_state *state, struct thread_counts *own)
{
    while (state->pooled_count < state->definitions.counter_count)
        array_append(state->pooled, state->pooled_count, 0);
    for (size_t index = 0; index < own->count; index++)
        state->pooled[own->counts[index].counter] += own->counts[index].value;
    g_clear_pointer(&own->counts, g_free);
    own->count = 0;
}

/* Leaves all counts with the first thread. */
static void close_pool(struct count_state *state, struct profile *profile)
{
    struct thread_counts *first = &state->threads[0];
    for (uint32_t index = 0; index < state->thread_count; index++) {
        move_to_pool(state, &state->threads[index]);
        profile->threads[state->threads[index].thread].pool = first->thread;
    }
    for (uint32_t counter = 0; counter < state->pooled_count; counter++) {
        if (state->pooled[counter] != 0)
            array_append(first->counts, first->count,
                         (struct count){counter, state->pooled[counter]});
    }
    profile->has_pools = true;
    g_free(state->pooled);
}

void image_add_count(struct image *image, uint32_t thread, uint64_t counter, uint64_t amount)
{
    add_count(state_of(image), counts_of(state_of(image), thread), counter, amount);
}

static void read_counts(struct count_state *state, struct image *image, struct byte_reader *fields)
{
    uint64_t number = bytes_number(fields);
    uint32_t part = (uint32_t)bytes_number(fields);
    uint32_t thread = part ? image_thread(image, number, part, fields)
                           : image_counted_thread(image, number, fields);
    if (fields->failed || thread == NO_ID)
        return;
    struct thread_counts *own = counts_of(state, thread);
    for (uint64_t id = 0; bytes_left(fields) > 0;) {
        id += (uint64_t)bytes_signed(fields);
        if (!add_count(state, own, id, (uint64_t)bytes_signed(fields)))
            bytes_fail(fields);
    }
    if (state->contexts.count > 0 && state->thread_count > MOST_SEPARATE_THREADS &&
        state->count_total > MOST_SEPARATE_COUNTS)
        move_to_pool(state, own);
}

/* A module is defined by the first checkpoint after its code ran, so each may bring more. */
static void prepare_new_modules(struct count_state *state, const struct profile *profile)
{
    if (profile->folding == FOLD_NOTHING || state->prepared_modules == profile->module_count)
        return;
    state->preparations = g_slist_prepend(state->preparations,
                                          prepare_module_symbols(profile, state->prepared_modules));
    state->prepared_modules = profile->module_count;
}

static void read_count_record(struct image *image, unsigned type, struct byte_reader *fields)
{
    struct count_state *state = state_of(image);
    if (type == RECORD_COUNTS)
        prepare_new_modules(state, image->profile);
    if (type == RECORD_BLOCKS)
        count_definitions_read_blocks(&state->definitions, image, fields);
    else if (type == RECORD_COUNTERS)
        count_definitions_read_counters(&state->definitions, image, fields);
    else if (type == RECORD_COUNTS)
        read_counts(state, image, fields);
    else if (type == RECORD_CONTEXTS)
        count_definitions_read_contexts(&state->definitions, image, fields);
    else if (type >= RECORD_FIRST_COSTS && type <= RECORD_MERGED_COSTS)
        context_records_add(&state->contexts, image, type, fields);
    else if (type >= RECORD_STATIC_OWNER && type <= RECORD_OWNER_COUNTS)
        owner_records_add(&state->owners, image, type, fields);
}

static uint64_t *weigh_blocks(const struct count_state *state)
{
    uint64_t *weights = g_new0(uint64_t, state->definitions.block_count);
    for (uint32_t index = 0; index < state->thread_count; index++) {
        const struct thread_counts *own = &state->threads[index];
        for (size_t next = 0; next < own->count; next++) {
            const struct counter_definition *counter =
                &state->definitions.counters[own->counts[next].counter];
            if (counter->kind == COUNTER_PATH)
                weights[counter->block] += own->counts[next].value * path_weight(counter);
        }
    }
    return weights;
}

static void finish_counts(struct image *image)
{
    struct count_state *state = *state_slot(image);
    if (!state)
        return;
    if (state->pooled)
        close_pool(state, image->profile);
    g_autofree uint64_t *weights = weigh_blocks(state);
    g_slist_free_full(state->preparations, (GDestroyNotify)parallel_finish);
    struct count_folds folds = count_folds_find(image->profile, &state->definitions, weights);
    context_records_start(&state->contexts, image, &state->definitions);
    struct count_costs *costs = count_costs_create(image, &state->definitions, &folds);
    for (uint32_t index = 0; index < state->thread_count; index++) {
        const struct thread_counts *own = &state->threads[index];
        count_costs_add(costs, own->thread, own->counts, own->count);
        g_free(own->counts);
    }
    context_records_finish(&state->contexts, costs);
    owner_records_finish(&state->owners, image->profile, &state->definitions, costs);
    count_costs_destroy(costs);
    count_folds_deinit(&folds);
    count_definitions_deinit(&state->definitions);
    run_map_deinit(&state->thread_ids);
    g_free(state->threads);
    g_clear_pointer(state_slot(image), g_free);
}

const struct family_loader count_loader = {read_count_record, finish_counts};
