#include "analysis/memory/sizes.h"

#include "analysis/view/processes.h"
#include "profile/loading/load_memory.h"
#include "support/array.h"

static uint64_t peak_heap_of(const struct profile *profile, uint32_t process)
{
    const struct process_heap *heap = process_heap(profile, process);
    uint64_t peak = 0;
    for (uint32_t index = 0; heap && index < heap->stack_count; index++)
        peak += heap->stacks[index].amounts[HEAP_PEAK];
    return peak;
}

static int largest_first(const void *left, const void *right, void *context)
{
    const struct process_size *first = left, *second = right;
    const struct process *processes = context;
    return compare_values(second->peak_resident, first->peak_resident)
               ?: compare_values(processes[first->process].rank, processes[second->process].rank)
 ?: compare_values(first->process, second->process);
}

static void add_process(struct process_size *row, const struct profile *profile, uint32_t process)
{
    const struct footprint *footprint = process_footprint(profile, process);
    if (footprint->peak_resident > row->peak_resident) {
        row->process = process;
        row->peak_resident = footprint->peak_resident;
    }
    row->peak_heap = MAX(row->peak_heap, peak_heap_of(profile, process));
    row->bytes_read += footprint->bytes_read;
    row->bytes_written += footprint->bytes_written;
}

static bool has_parent_with_threads(const struct profile *profile, const bool *is_counted)
{
    struct id_map threaded = {0};
    for (uint32_t id = 0; id < profile->thread_count; id++) {
        const struct thread *thread = &profile->threads[id];
        const struct process *process = &profile->processes[thread->process];
        if (thread->number > 0 && is_counted[thread->process])
            id_map_intern(&threaded, process_key(process, process->pid), 0);
    }
    bool is_found = false;
    for (uint32_t id = 0; id < profile->process_count; id++) {
        const struct process *child = &profile->processes[id];
        is_found |= id_map_find(&threaded, process_key(child, child->parent_pid)) != NO_ID;
    }
    id_map_deinit(&threaded);
    return is_found;
}

struct sizes *sizes_create(const struct view *view)
{
    const struct profile *profile = view->profile;
    struct sizes *sizes = g_new0(struct sizes, 1);
    g_autofree bool *is_kept = kept_processes(view);
    for (uint32_t process = 0; process < profile->process_count; process++) {
        is_kept[process] &= process_footprint(profile, process) != NULL;
        sizes->are_ranks |= is_kept[process] && profile->processes[process].rank != NO_ID;
    }
    struct id_map rows = {0};
    for (uint32_t process = 0; process < profile->process_count; process++) {
        uint32_t key = sizes->are_ranks ? profile->processes[process].rank : process;
        is_kept[process] &= key != NO_ID;
        if (!is_kept[process])
            continue;
        uint32_t row = id_map_intern(&rows, key, sizes->count);
        if (row == sizes->count)
            array_append(sizes->rows, sizes->count, (struct process_size){0});
        add_process(&sizes->rows[row], profile, process);
    }
    id_map_deinit(&rows);
    /* The kernel counts an ended thread's together with the children's. */
    if (has_parent_with_threads(profile, is_kept))
        sizes->bytes_warning = "In a process that had children, the bytes read and written may "
                               "lack those of threads that ended. To count them, record with --io.";
    if (sizes->rows)
        qsort_r(sizes->rows, sizes->count, sizeof *sizes->rows, largest_first, profile->processes);
    for (uint32_t row = 0; row < sizes->count; row++) {
        sizes->mean_resident += sizes->rows[row].peak_resident;
        sizes->bytes_read += sizes->rows[row].bytes_read;
        sizes->bytes_written += sizes->rows[row].bytes_written;
    }
    sizes->mean_resident /= MAX(sizes->count, 1);
    return sizes;
}

void sizes_destroy(struct sizes *sizes)
{
    g_free(sizes->rows);
    g_free(sizes);
}

uint64_t step_end(const struct process *process, uint32_t step)
{
    return process->elapsed / TIME_STEPS * (step + 1);
}

void steps_add_curve(struct size_steps *steps, const struct size_curve *curve, enum curve_kind kind,
                     const struct process *process)
{
    uint64_t length = curve_slot_length(curve);
    for (uint32_t step = 0; step < TIME_STEPS; step++) {
        uint64_t end = step + 1 < TIME_STEPS ? step_end(process, step) : process->elapsed;
        uint64_t size = curve_size_at(curve, end);
        uint64_t slot = step > 0 ? step_end(process, step - 1) / length : 0;
        /* What was measured last may lie just after the process's end. */
        uint64_t last = step + 1 < TIME_STEPS ? end / length : CURVE_SLOTS;
        for (; kind == CURVE_HIGHEST && slot < MIN(last, curve->count); slot++)
            size = MAX(size, curve->sizes[slot]);
        steps->sizes[step] += size;
    }
}

struct size_history size_history_of(const struct profile *profile, uint32_t process)
{
    struct size_history history = {0};
    const struct process *whose = &profile->processes[process];
    const struct footprint *footprint = process_footprint(profile, process);
    const struct process_heap *heap = process_heap(profile, process);
    if (footprint)
        steps_add_curve(&history.resident, &footprint->resident, CURVE_HIGHEST, whose);
    if (heap)
        steps_add_curve(&history.heap, &heap->live, CURVE_HIGHEST, whose);
    return history;
}

/* Whether, from each of the `chosen` steps to the next, it gains more than `gain` and `share`. */
static bool keeps_rising(const struct size_steps *steps, const uint32_t *chosen, size_t count,
                         uint64_t gain, double share)
{
    for (size_t index = 1; index < count; index++) {
        uint64_t before = steps->sizes[chosen[index - 1]], after = steps->sizes[chosen[index]];
        if (after <= before + gain || (double)(after - before) < share * (double)before)
            return false;
    }
    return true;
}

uint64_t steady_growth(const struct size_steps *steps)
{
    /* The last steps are left out, since a program may free all as it ends. */
    static const uint32_t second_half[] = {13, 18, 23, 29};
    /* An array that doubles when it is full rises only once in each doubling of the time. */
    static const uint32_t doublings[] = {1, 5, 13, 29};
    uint64_t growth = steps->sizes[29] - MIN(steps->sizes[1], steps->sizes[29]);
    bool is_steady = keeps_rising(steps, second_half, G_N_ELEMENTS(second_half), growth / 20, 0) ||
                     keeps_rising(steps, doublings, G_N_ELEMENTS(doublings), 0, 0.9);
    return is_steady ? growth : 0;
}
