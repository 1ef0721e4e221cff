#include "analysis/variables/variable_view.h"

#include "support/array.h"
#include "support/error.h"
#include "support/sharing.h"
#include "symbols/routines.h"

/* Misses are known by context and by variable, but not by both. So at each instruction, the
 * contexts share its variables in proportion. */

static const double notable_share = 0.01;

/* An amount at one instruction, in one pool of threads. */
struct entry {
    uint64_t place;
    struct portion portion; /* Its id is a row of the original's costs, or a variable. */
};

struct entries {
    struct entry *entries;
    uint32_t count;
};

struct division {
    struct variable_view *split;
    struct id_map frames;
    uint32_t original_count, variable_count; /* Of the arrays by frame. */
    uint64_t estimated;
};

static bool is_metric(const struct profile *profile, uint32_t metric, const char *const *names)
{
    return g_strv_contains(names, profile->metrics[metric].name);
}

static bool is_fetch_metric(const struct profile *profile, uint32_t metric)
{
    return is_metric(profile, metric, (const char *[]){"I1mr", "ILmr", NULL});
}

bool check_has_variables(const struct profile *profile, GError **error)
{
    return profile_owner_misses(profile)->is_recorded ||
           fail(error, "this profile does not say which variables miss the caches.\n"
                       "Record with: sonde record --cache PROGRAM");
}

static bool check_measure(const struct view *view, GError **error)
{
    const struct weighted_sum *sum = &view->measure.amount;
    bool is_of_misses = !view->measure.is_rate, has_data = false;
    for (uint32_t term = 0; term < sum->count; term++) {
        bool is_data = is_metric(view->profile, sum->terms[term].metric,
                                 (const char *[]){"D1mr", "D1mw", "DLmr", "DLmw", NULL});
        has_data |= is_data;
        is_of_misses &= is_data || is_fetch_metric(view->profile, sum->terms[term].metric);
    }
    return (is_of_misses && has_data) ||
           fail_usage(error,
                      "only misses are kept by variable, not %s.\n"
                      "Use --metric L1m, LLm, D1mr, D1mw, DLmr or DLmw.",
                      view->measure.name);
}

static void add_entry(struct entries *list, const struct profile *profile, uint32_t location,
                      uint32_t thread, struct portion portion)
{
    if (portion.amount > 0)
        array_append(list->entries, list->count,
                     (struct entry){id_pair(location, profile->threads[thread].pool), portion});
}

static int compare_entries(const void *left_pointer, const void *right_pointer)
{
    const struct entry *left = left_pointer, *right = right_pointer;
    return compare_values(left->place, right->place)
               ?: compare_values(left->portion.id, right->portion.id);
}

static struct entries list_contexts(const struct view *view, bool *has_context)
{
    struct entries list = {0};
    for (uint32_t row = 0; row < view->costs->count; row++) {
        uint32_t location = view_row_location(view, row);
        has_context[location] = true;
        add_entry(&list, view->profile, location, view->costs->threads[row],
                  (struct portion){measure_row(&view->measure, view->costs, row).amount, row, 0});
    }
    array_sort(list.entries, list.count, compare_entries);
    return list;
}

/* The tree may hold a line's instructions as one, without an address. */
static uint32_t location_in_tree(const struct profile *profile, const bool *has_context,
                                 uint32_t id)
{
    struct location line = profile->locations[id];
    line.address = 0;
    return has_context[id] ? id : profile_intern_location((struct profile *)profile, line);
}

static struct entries list_variables(struct variable_view *split, const bool *has_context)
{
    const struct profile *profile = split->original->profile;
    const struct owner_misses *misses = profile_owner_misses(profile);
    const struct weighted_sum *sum = &split->original->measure.amount;
    const struct costs *own = &profile->self_costs;
    struct entries list = {0};
    for (uint32_t term = 0; term < sum->count; term++) {
        uint32_t metric = sum->terms[term].metric;
        for (uint32_t index = 0; index < misses->miss_count; index++) {
            const struct owner_miss *miss = &misses->misses[index];
            if (miss->metric == metric)
                add_entry(
                    &list, profile, location_in_tree(profile, has_context, miss->location),
                    miss->thread,
                    (struct portion){miss->amount, split->variables.by_owner[miss->owner], 0});
        }
        uint32_t code = nameless_variable(&split->variables, STORAGE_CODE);
        for (size_t row = 0; row < (is_fetch_metric(profile, metric) ? own->count : 0); row++) {
            if (costs_value(own, row, metric) > 0)
                add_entry(&list, profile, location_in_tree(profile, has_context, own->items[row]),
                          own->threads[row],
                          (struct portion){costs_value(own, row, metric), code, 0});
        }
    }
    array_sort(list.entries, list.count, compare_entries);
    return list;
}

static void add_share(void *context, uint32_t row, uint32_t variable, uint64_t amount)
{
    struct division *division = context;
    struct variable_view *split = division->split;
    const struct view *original = split->original;
    if (amount == 0 || !view_keeps_row(original, row))
        return;
    uint32_t from = view_row_frame(original, row), *count = &split->view.frame_count;
    uint32_t frame = id_map_intern(&division->frames, id_pair(from, variable), *count);
    if (frame == *count) {
        array_append(split->original_frames, division->original_count, from);
        array_append(split->frame_variables, division->variable_count, variable);
        array_append(split->view.frames, *count,
                     (struct frame){NO_ID, frame + 1, original->frames[from].location,
                                    .function = original->frames[from].function});
    }
    split->view.frames[frame].inclusive.amount = split->view.frames[frame].self.amount += amount;
    size_t added = costs_add_row(&split->costs, frame, original->costs->threads[row], 0);
    costs_add(&split->costs, added, 0, amount);
}

/* Takes the entries at `place` from the start of `list`, and sums those with one id. */
static void take_portions(struct entries *list, uint64_t place, GArray *portions)
{
    g_array_set_size(portions, 0);
    for (; list->count > 0 && list->entries->place <= place; list->entries++, list->count--) {
        struct portion *all = (struct portion *)portions->data, next = list->entries->portion;
        if (list->entries->place < place)
            continue;
        if (portions->len > 0 && all[portions->len - 1].id == next.id)
            all[portions->len - 1].amount += next.amount;
        else
            g_array_append_val(portions, next);
    }
    portions_sort((struct portion *)portions->data, portions->len);
}

/* How much of what the view keeps here would be wrong if contexts had different variables. */
static uint64_t amount_in_doubt(const struct view *view, const struct sharing *sharing)
{
    uint64_t kept = 0, all = 0, with_first = 0;
    uint32_t first = sharing->givers[0].id;
    for (const struct portion *giver = sharing->givers;
         giver < sharing->givers + sharing->giver_count; giver++) {
        all += giver->amount;
        kept += view_keeps_row(view, giver->id) ? giver->amount : 0;
        if (view_keeps_row(view, giver->id) == view_keeps_row(view, first) &&
            view->frames[view_row_frame(view, giver->id)].location ==
                view->frames[view_row_frame(view, first)].location)
            with_first += giver->amount;
    }
    uint64_t other_variables = sharing->taker_count ? all - MIN(all, sharing->takers[0].amount) : 0;
    return MIN(kept, MIN(all - with_first, other_variables));
}

static void divide(struct division *division, struct entries contexts, struct entries variables)
{
    struct variable_view *split = division->split;
    const struct profile *profile = split->view.profile;
    uint32_t unknown = nameless_variable(&split->variables, STORAGE_UNKNOWN);
    uint32_t in_mpi = nameless_variable(&split->variables, STORAGE_IN_MPI);
    g_autoptr(GArray) givers = g_array_new(false, false, sizeof(struct portion));
    g_autoptr(GArray) takers = g_array_new(false, false, sizeof(struct portion));
    while (contexts.count > 0) {
        uint64_t place = contexts.entries->place;
        take_portions(&contexts, place, givers);
        take_portions(&variables, place, takers);
        struct sharing sharing = {(struct portion *)givers->data, (struct portion *)takers->data,
                                  givers->len, takers->len};
        share_out(&sharing, 1, add_share, division);
        const char *module = profile_module_name(profile, profile->locations[place >> 32].module);
        uint32_t rest = module && is_mpi_library(module) ? in_mpi : unknown;
        for (uint32_t giver = 0; giver < sharing.giver_count; giver++)
            add_share(division, sharing.givers[giver].id, rest, sharing.givers[giver].left);
        division->estimated += amount_in_doubt(split->original, &sharing);
    }
}

struct variable_view *variable_view_create(const struct view *original, GError **error)
{
    const struct profile *profile = original->profile;
    if (!check_measure(original, error))
        return NULL;
    original = view_as_recorded(original);
    struct variable_view *split = g_new(struct variable_view, 1);
    *split = (struct variable_view){.original = original,
                                    .view = {.profile = profile,
                                             .measure = original->measure,
                                             .without_inlining = original->without_inlining,
                                             .total = original->total,
                                             .unfocused_total = original->unfocused_total,
                                             .threads = original->threads,
                                             .pools = original->pools,
                                             .loops = original->loops,
                                             .is_function_split = original->is_function_split,
                                             .costs = &split->costs,
                                             .is_by_variable = true}};
    split->view.measure.amount = (struct weighted_sum){1, {{0, 1}}};
    variables_init(&split->variables, profile);

    g_autofree bool *has_context = g_new0(bool, profile->location_count + 1);
    struct entries contexts = list_contexts(original, has_context);
    struct entries variables = list_variables(split, has_context);
    struct division division = {.split = split};
    divide(&division, contexts, variables);
    g_free(contexts.entries);
    g_free(variables.entries);
    id_map_deinit(&division.frames);

    split->view.is_estimate =
        original->is_estimate ||
        (double)division.estimated > notable_share * (double)original->total.amount;
    split->view.item_frames = g_new(uint32_t, split->view.frame_count + 1);
    for (uint32_t frame = 0; frame < split->view.frame_count; frame++)
        split->view.item_frames[frame] = frame;
    return split;
}

void variable_view_destroy(struct variable_view *split)
{
    variables_deinit(&split->variables);
    costs_deinit(&split->costs);
    g_free(split->view.frames);
    g_free(split->view.item_frames);
    g_free(split->original_frames);
    g_free(split->frame_variables);
    g_free(split);
}
