#include "callgrind/dumps/variants.h"

#include "support/array.h"
#include "symbols/identity.h"

enum {
    MODULE_SHIFT = 47
};

struct sorter {
    struct variants found;
    struct profile *profile;
    struct function_finder *finder;
    const struct valgrind_options *options;
    uint32_t most_callers;
    struct id_map function_ids, identities, variant_ids;
};

static uint32_t location_of(const struct sorter *sorter, struct counted_place place)
{
    return place.module == NO_ID
               ? NO_ID
               : profile_intern_address(sorter->profile, place.module, place.address);
}

static uint32_t function_at(struct sorter *sorter, struct counted_place target)
{
    struct variants *found = &sorter->found;
    uint32_t entry = location_of(sorter, target);
    uint32_t id = id_map_intern(&sorter->function_ids, entry, found->function_count);
    if (id < found->function_count)
        return id;
    const char *path = sorter->profile->modules[target.module].path;
    struct function_verdict verdict =
        judge_function(sorter->finder, path ? path : "", target.address);
    struct called_function function = {
        .identity = id_map_intern(&sorter->identities,
                                  (uint64_t)target.module << MODULE_SHIFT ^ verdict.identity, id),
        .entry = entry,
        .callers = verdict.callers,
        .recursions = verdict.recursions,
        .is_skipped = verdict.actions & ACTION_SKIP,
        .is_fragment = verdict.is_fragment,
    };
    array_append(found->functions, found->function_count, function);
    return id;
}

static uint32_t intern_variant(struct sorter *sorter, struct variant variant)
{
    struct variants *found = &sorter->found;
    uint64_t key = identity_with_number(
        identity_with_number(0, id_pair(variant.level, variant.skip_site)), variant.function);
    for (uint32_t caller = variant.caller, left = sorter->most_callers; caller != 0 && left > 0;
         caller = found->variants[caller].caller, left--)
        key = identity_with_number(key, found->variants[caller].function);
    uint32_t id = id_map_intern(&sorter->variant_ids, key, found->variant_count);
    if (id == found->variant_count)
        array_append(found->variants, found->variant_count, variant);
    return id;
}

static uint32_t level_of(const struct variants *found, const struct sorted_context *context)
{
    const struct called_function *function = &found->functions[context->function];
    uint32_t level = 0;
    for (; context > found->contexts && level < function->recursions;
         context = &found->contexts[context->parent])
        level += context->adds_level &&
                 found->functions[context->function].identity == function->identity;
    return MAX(level, 1);
}

static void choose_variant(struct sorter *sorter, struct sorted_context *context)
{
    const struct variants *found = &sorter->found;
    const struct called_function *function = &found->functions[context->function];
    uint32_t caller = found->contexts[context->parent].variant;
    struct variant variant = found->variants[caller];
    bool stays = variant.function == function->identity;
    bool is_own_fragment = stays && function->is_fragment;
    context->adds_level = !is_own_fragment && !(stays && sorter->options->skips_direct_recursion);
    context->is_hidden = is_own_fragment || (function->is_skipped && context->site != NO_ID);
    if (!context->is_hidden) {
        variant = (struct variant){function->identity, stays ? variant.caller : caller,
                                   level_of(found, context), NO_ID};
    } else if (!is_own_fragment && variant.skip_site == NO_ID) {
        variant.skip_site = context->site;
    }
    context->variant = intern_variant(sorter, variant);
}

struct variants variants_find(struct profile *profile, const struct count_definitions *definitions,
                              struct function_finder *finder,
                              const struct valgrind_options *options)
{
    struct sorter sorter = {
        .profile = profile, .finder = finder, .options = options, .most_callers = options->callers};
    for (uint32_t index = 0; index < options->rule_count; index++) {
        if (options->rules[index].kind == RULE_CALLERS)
            sorter.most_callers = MAX(sorter.most_callers, options->rules[index].number);
    }
    struct variants *found = &sorter.found;
    found->context_count = definitions->context_count;
    found->contexts = g_new0(struct sorted_context, found->context_count);
    id_map_reserve(&sorter.variant_ids, sorter.most_callers > 0 ? found->context_count / 2 : 0);
    intern_variant(&sorter, (struct variant){.function = NO_ID, .skip_site = NO_ID});
    /* By edge: its first context, or 0. Later ones copy the function and site from that. */
    g_autofree uint32_t *firsts =
        g_new0(uint32_t, found->context_count > 0 ? definitions->counter_count : 0);
    for (uint32_t id = 1; id < found->context_count; id++) {
        const struct counted_context *counted = &definitions->contexts[id];
        const struct counter_definition *edge = &definitions->counters[counted->edge];
        struct sorted_context *context = &found->contexts[id];
        if (firsts[counted->edge] == 0) {
            firsts[counted->edge] = id;
            context->function = function_at(&sorter, edge->target);
            context->site = location_of(&sorter, edge->site);
        } else {
            *context = found->contexts[firsts[counted->edge]];
        }
        context->parent = counted->parent;
        context->continues_in = counted->continues_in;
        choose_variant(&sorter, context);
    }
    id_map_deinit(&sorter.function_ids);
    id_map_deinit(&sorter.identities);
    id_map_deinit(&sorter.variant_ids);
    return *found;
}

void variants_deinit(struct variants *variants)
{
    g_free(variants->contexts);
    g_free(variants->functions);
    g_free(variants->variants);
}
