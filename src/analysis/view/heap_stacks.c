#include "analysis/view/heap_stacks.h"

#include <string.h>

char *heap_warning(const struct view *view)
{
    bool is_peak = strcmp(view->measure.name, METRIC_PEAK) == 0;
    if (!is_peak && strcmp(view->measure.name, heap_metric_names[HEAP_UNFREED]) != 0)
        return NULL;
    uint64_t variance = 0;
    for (uint32_t process = 0; process < view->profile->process_count; process++) {
        const struct process_heap *heap = process_heap(view->profile, process);
        for (uint32_t index = 0; heap && index < heap->stack_count; index++) {
            const struct heap_stack *stack = &heap->stacks[index];
            if (view_keeps_heap_stack(view, stack))
                variance += stack->amounts[is_peak ? HEAP_PEAK_VARIANCE : HEAP_UNFREED_VARIANCE];
        }
    }
    if (heap_error(variance) <= view->total.amount / 50)
        return NULL;
    return g_strdup_printf("Small blocks were sampled, so the total may be off by %s. For each "
                           "line's error, see: sonde memory",
                           format_bytes(heap_error(variance)).text);
}
