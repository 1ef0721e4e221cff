#include "profile/loading/event_samples.h"

void read_event_samples(struct image *image, const struct stack_table *table,
                        struct byte_reader *fields)
{
    struct profile *profile = image->profile;
    uint64_t index = bytes_number(fields), thread_id = bytes_number(fields);
    uint32_t thread = image_thread_during(image, thread_id, read_period(fields), fields);
    if (index >= image->metric_count)
        bytes_fail(fields);
    if (fields->failed || thread == NO_ID)
        return;
    uint32_t metric = image->metrics[index];
    struct process *process = &profile->processes[image->process];
    double squares = 0;
    while (bytes_left(fields) > 0) {
        struct stack stack = find_stack(table, bytes_number(fields), fields);
        uint64_t samples = bytes_number(fields), value = bytes_number(fields);
        if (stack.node == NO_ID || samples == 0)
            bytes_fail(fields);
        if (fields->failed)
            break;
        struct costs *costs = &profile->stack_costs;
        costs_add(costs, costs_add_row(costs, stack.node, thread, samples), metric, value);
        squares += (double)value * (double)value / (double)samples;
        process->samples += samples;
        process->complete_stacks += stack.is_complete ? samples : 0;
    }
    profile_add_weight_squares(profile, thread, metric, squares);
}
