#include "callgrind/dumps/contexts.h"

#include "callgrind/dumps/split_names.h"
#include "profile/loading/load_counts.h"
#include "support/array.h"

struct amount {
    uint32_t thread; /* The profile's. */
    uint32_t context;
    uint32_t column;
    uint64_t value;
};

struct contexts {
    struct image *image;
    struct profile *profile;
    const struct valgrind_options *options;
    struct variants tree;
    uint32_t metrics[METRIC_LIMIT], metric_count;
    struct amount *amounts;
    size_t amount_count;
    struct split_names *names;
};

struct contexts *contexts_create(struct image *image, struct function_finder *finder,
                                 const struct valgrind_options *options)
{
    struct contexts *contexts = g_new(struct contexts, 1);
    *contexts = (struct contexts){
        .image = image,
        .profile = image->profile,
        .options = options,
        .tree = variants_find(image->profile, image_count_definitions(image), finder, options),
        .metric_count = image->metric_count,
    };
    memcpy(contexts->metrics, image->metrics, sizeof contexts->metrics);
    return contexts;
}

void contexts_destroy(struct contexts *contexts)
{
    variants_deinit(&contexts->tree);
    g_free(contexts->amounts);
    g_clear_pointer(&contexts->names, split_names_destroy);
    g_free(contexts);
}

/* A share is counted in a thread of its own, whose part is the context's variant. */
static void take_shares(struct contexts *contexts, struct byte_reader *fields)
{
    uint64_t number = bytes_number(fields);
    bytes_number(fields);
    uint32_t thread = NO_ID, last_variant = NO_ID;
    for (uint64_t id = 0; bytes_left(fields) > 0;) {
        id += (uint64_t)bytes_signed(fields);
        uint32_t variant = contexts->tree.contexts[id >> COUNTER_ID_BITS].variant;
        if (variant != last_variant)
            thread = image_thread(contexts->image, number, variant, fields);
        last_variant = variant;
        image_add_count(contexts->image, thread, id % (UINT64_C(1) << COUNTER_ID_BITS),
                        (uint64_t)bytes_signed(fields));
    }
}

static void take_amounts(struct contexts *contexts, struct byte_reader *fields)
{
    struct amount amount = {.thread =
                                image_thread(contexts->image, bytes_number(fields), 0, fields)};
    amount.column = (uint32_t)bytes_number(fields);
    while (bytes_left(fields) > 0) {
        amount.context += (uint32_t)bytes_signed(fields);
        amount.value = (uint64_t)bytes_signed(fields);
        array_append(contexts->amounts, contexts->amount_count, amount);
    }
}

void contexts_take(void *taker, struct record record)
{
    struct contexts *contexts = taker;
    if (record.type == RECORD_COUNTS)
        count_loader.read(contexts->image, RECORD_COUNTS, &record.fields);
    else if (record.type == RECORD_SHARES)
        take_shares(contexts, &record.fields);
    else
        take_amounts(contexts, &record.fields);
}

static uint32_t location_in(struct contexts *contexts, uint32_t variant, uint32_t plain)
{
    if (contexts->tree.variants[variant].skip_site != NO_ID)
        plain = contexts->tree.variants[variant].skip_site;
    struct location location = contexts->profile->locations[plain];
    location.function =
        split_function(contexts->names, variant, profile_real_function(contexts->profile, plain));
    location.inlined_at = NO_ID;
    return profile_intern_location(contexts->profile, location);
}

/* One thread's costs on their way into the profile. */
struct split {
    struct costs self, calls;
    uint32_t thread;
    unsigned width;       /* The columns of the next two. */
    uint64_t *by_context; /* Self costs at first, and then inclusive ones. */
    uint64_t *unplaced;   /* By variant: the self cost that no line has got. */
};

static uint64_t *events_of(const struct split *split, uint64_t *table, uint32_t row)
{
    return &table[(size_t)row * split->width + COLUMN_EVENTS];
}

static void add_events(const struct contexts *contexts, uint64_t *to, const uint64_t *from,
                       int64_t sign)
{
    for (uint32_t event = 0; event < contexts->metric_count; event++)
        to[event] += (uint64_t)sign * from[event];
}

static void add_to_row(const struct contexts *contexts, struct costs *costs, size_t row,
                       const uint64_t *events)
{
    for (uint32_t event = 0; event < contexts->metric_count; event++)
        costs_add(costs, row, contexts->metrics[event], events[event]);
}

static bool has_any(const uint64_t *values, unsigned count)
{
    while (count > 0 && values[count - 1] == 0)
        count--;
    return count > 0;
}

static void split_self_costs(struct contexts *contexts, struct split *split)
{
    const struct profile *profile = contexts->profile;
    const struct variants *tree = &contexts->tree;
    const struct costs *plain = &profile->self_costs;
    for (uint32_t id = 1; id < tree->context_count; id++) {
        if (tree->contexts[id].continues_in == id)
            add_events(contexts, events_of(split, split->unplaced, tree->contexts[id].variant),
                       events_of(split, split->by_context, id), 1);
    }
    for (size_t row = 0; row < plain->count; row++) {
        const struct thread *thread = &profile->threads[plain->threads[row]];
        if (thread->part == 0 || thread->number != profile->threads[split->thread].number)
            continue;
        uint64_t events[METRIC_LIMIT];
        for (uint32_t event = 0; event < contexts->metric_count; event++)
            events[event] = costs_value(plain, row, contexts->metrics[event]);
        add_events(contexts, events_of(split, split->unplaced, thread->part), events, -1);
        uint32_t location = location_in(contexts, thread->part, plain->items[row]);
        add_to_row(contexts, &split->self,
                   costs_add_row(&split->self, location, split->thread, plain->tallies[row]),
                   events);
    }
    for (uint32_t id = 1; id < tree->variant_count; id++) {
        const uint64_t *events = events_of(split, split->unplaced, id);
        if (!has_any(events, contexts->metric_count))
            continue;
        uint32_t entry = tree->functions[tree->variants[id].function].entry;
        add_to_row(contexts, &split->self,
                   costs_add_row(&split->self, location_in(contexts, id, entry), split->thread, 0),
                   events);
    }
}

static void split_calls(struct contexts *contexts, struct split *split)
{
    const struct variants *tree = &contexts->tree;
    uint32_t *rows = NULL, edge_count = 0;
    for (uint32_t id = tree->context_count; id-- > 1;) {
        const struct sorted_context *context = &tree->contexts[id];
        const uint64_t *columns = &split->by_context[(size_t)id * split->width];
        const uint64_t *events = columns + COLUMN_EVENTS;
        add_events(contexts, events_of(split, split->by_context, context->parent), events, 1);
        if (context->continues_in != id)
            add_events(contexts, events_of(split, split->by_context, context->continues_in), events,
                       -1);
        if (context->is_hidden || context->site == NO_ID || !has_any(columns, split->width))
            continue;
        uint32_t site =
            location_in(contexts, tree->contexts[context->parent].variant, context->site);
        uint32_t target = location_in(contexts, tree->contexts[context->continues_in].variant,
                                      tree->functions[context->function].entry);
        uint32_t edge = profile_intern_edge(contexts->profile, site, target);
        while (edge_count <= edge)
            array_append(rows, edge_count, NO_ID);
        size_t row = costs_row_of(&split->calls, &rows[edge], edge, split->thread);
        split->calls.tallies[row] += columns[COLUMN_CALLS];
        add_to_row(contexts, &split->calls, row, events);
    }
    g_free(rows);
}

static void split_thread(struct contexts *contexts, struct split *split)
{
    split->by_context = g_new0(uint64_t, (size_t)contexts->tree.context_count * split->width);
    split->unplaced = g_new0(uint64_t, (size_t)contexts->tree.variant_count * split->width);
    for (size_t index = 0; index < contexts->amount_count; index++) {
        const struct amount *amount = &contexts->amounts[index];
        if (amount->thread == split->thread)
            split->by_context[(size_t)amount->context * split->width + amount->column] +=
                amount->value;
    }
    split_self_costs(contexts, split);
    split_calls(contexts, split);
    g_free(split->by_context);
    g_free(split->unplaced);
}

static void split_jumps(struct contexts *contexts)
{
    struct profile *profile = contexts->profile;
    uint32_t kept = 0;
    for (uint32_t id = 0; id < profile->jump_count; id++) {
        struct jump jump = profile->jumps[id];
        uint32_t variant = profile->threads[jump.thread].part;
        if (variant == 0 || contexts->tree.variants[variant].skip_site != NO_ID)
            continue;
        jump.source = location_in(contexts, variant, jump.source);
        jump.target = location_in(contexts, variant, jump.target);
        profile->jumps[kept++] = jump;
    }
    profile->jump_count = kept;
}

struct function_speller contexts_apply(struct contexts *contexts)
{
    struct profile *profile = contexts->profile;
    contexts->names = split_names_create(profile, &contexts->tree, contexts->options);
    if (contexts->tree.context_count == 0)
        return split_names_speller(contexts->names);
    struct split split = {.width = COLUMN_EVENTS + contexts->metric_count};
    for (; split.thread < profile->thread_count; split.thread++) {
        if (profile->threads[split.thread].part == 0)
            split_thread(contexts, &split);
    }
    costs_deinit(&profile->self_costs);
    costs_deinit(&profile->call_costs);
    profile->self_costs = split.self;
    profile->call_costs = split.calls;
    split_jumps(contexts);
    return split_names_speller(contexts->names);
}
