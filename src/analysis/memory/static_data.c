#include "analysis/memory/static_data.h"

#include "profile/loading/load_memory.h"
#include "support/array.h"

enum {
    LARGE_VARIABLE = 100000
};

static int largest_first(const void *left, const void *right)
{
    const struct static_variable *first = *(void *const *)left, *second = *(void *const *)right;
    return compare_values(variable_size(second), variable_size(first))
               ?: compare_values(first->start, second->start);
}

struct static_data *static_data_create(const struct profile *profile, uint32_t process)
{
    struct static_data *data = g_new0(struct static_data, 1);
    const struct process_heap *heap = process_heap(profile, process);
    for (uint32_t module = 0; module < heap->module_count; module++) {
        const struct variable_table *table = profile_variables(profile, heap->modules[module]);
        for (uint32_t index = 0; index < table->count; index++) {
            const struct static_variable *variable = &table->variables[index];
            data->size += variable_size(variable);
            if (variable_size(variable) >= LARGE_VARIABLE)
                array_append(data->large, data->large_count, variable);
        }
    }
    array_sort(data->large, data->large_count, largest_first);
    return data;
}

void static_data_destroy(struct static_data *data)
{
    g_free(data->large);
    g_free(data);
}
