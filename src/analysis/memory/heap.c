#include "analysis/memory/heap.h"

#include "analysis/memory/stack_names.h"
#include "analysis/view/heap_stacks.h"
#include "analysis/view/own_code.h"
#include "analysis/view/processes.h"
#include "profile/line_key.h"
#include "support/array.h"

static uint32_t find_largest(const struct view *view)
{
    uint32_t largest = NO_ID;
    uint64_t highest = 0;
    g_autofree bool *is_kept = kept_processes(view);
    for (uint32_t process = 0; process < view->profile->process_count; process++) {
        const struct process_heap *heap = process_heap(view->profile, process);
        uint64_t peak = 0;
        for (uint32_t index = 0; heap && index < heap->stack_count; index++) {
            if (view_keeps_heap_stack(view, &heap->stacks[index]))
                peak += heap->stacks[index].amounts[HEAP_PEAK];
        }
        if (heap && is_kept[process] && (largest == NO_ID || peak > highest)) {
            largest = process;
            highest = peak;
        }
    }
    return largest;
}

static struct heap_line *line_of(struct heap_analysis *analysis, struct id_map *lines,
                                 const struct view *view, uint32_t node, const char *variable)
{
    const struct profile *profile = view->profile;
    uint32_t location = own_call_of_node(profile, node).location;
    location = location == NO_ID ? profile->nodes[node].location : location;
    location = view->without_inlining ? profile_outermost(profile, location) : location;
    uint64_t key = identity_with_text(line_key(profile, location), variable);
    uint32_t line = id_map_intern(lines, key, analysis->line_count);
    if (line == analysis->line_count)
        array_append(analysis->lines, analysis->line_count,
                     (struct heap_line){.location = location, .variable = variable});
    return &analysis->lines[line];
}

/* Calls are counted by instruction, and only a sample tells who led there. */
static bool has_exact_calls(const struct view *view, const struct stack_names *names, uint32_t node)
{
    const struct profile *profile = view->profile;
    uint32_t location = profile->nodes[node].location;
    return !view->in_focus && !names->has_several[location] &&
           is_own_location(profile, profile_outermost(profile, location));
}

/* `largest` is the stack's process if that has the largest peak, and else NULL. */
static void add_stack(struct heap_line *line, const struct heap_stack *stack,
                      const struct process *largest)
{
    for (int amount = 0; amount < HEAP_AMOUNT_COUNT; amount++) {
        bool is_of_peak =
            amount == HEAP_PEAK || amount == HEAP_UNTOUCHED || amount == HEAP_PEAK_VARIANCE;
        line->amounts[amount] += largest || !is_of_peak ? stack->amounts[amount] : 0;
    }
    line->summed_peak += stack->amounts[HEAP_PEAK];
    if (largest && stack->live)
        steps_add_curve(&line->live, stack->live, CURVE_LATEST, largest);
}

static int largest_first(const void *left, const void *right)
{
    const struct heap_line *first = left, *second = right;
    return compare_values(second->amounts[HEAP_PEAK], first->amounts[HEAP_PEAK])
               ?: compare_values(second->amounts[HEAP_ALLOCATED], first->amounts[HEAP_ALLOCATED])
               ?: compare_values(first->location, second->location);
}

struct heap_analysis *heap_analyse(const struct view *view)
{
    const struct profile *profile = view->profile;
    uint32_t largest = profile_has_heap(profile) ? find_largest(view) : NO_ID;
    if (largest == NO_ID)
        return NULL;
    struct heap_analysis *analysis = g_new0(struct heap_analysis, 1);
    analysis->process = largest;
    OWNED(stack_names) *names = stack_names_create(profile);
    struct id_map lines = {0};
    for (uint32_t process = 0; process < profile->process_count; process++) {
        const struct process_heap *heap = process_heap(profile, process);
        const struct process *if_largest = process == largest ? &profile->processes[process] : NULL;
        for (uint32_t each = 0; heap && each < heap->stack_count; each++) {
            const struct heap_stack *stack = &heap->stacks[each];
            if (!view_keeps_heap_stack(view, stack))
                continue;
            struct heap_line *line =
                line_of(analysis, &lines, view, stack->node, names->variables[stack->node]);
            add_stack(line, stack, if_largest);
            if (has_exact_calls(view, names, stack->node))
                line->amounts[HEAP_ALLOCATIONS_VARIANCE] -=
                    stack->amounts[HEAP_ALLOCATIONS_VARIANCE];
            add_stack(&analysis->total, stack, if_largest);
        }
    }
    id_map_deinit(&lines);
    analysis->peak_error = heap_error(analysis->total.amounts[HEAP_PEAK_VARIANCE]) +
                           process_heap(profile, largest)->gap;
    array_sort(analysis->lines, analysis->line_count, largest_first);
    return analysis;
}

void heap_analysis_destroy(struct heap_analysis *analysis)
{
    g_free(analysis->lines);
    g_free(analysis);
}
