#include "observer/watcher/unsaved.h"

#include <glib.h>
#include <string.h>
#include <sys/stat.h>

#include "recording/period_records.h"
#include "stacks/interpreters.h"
#include "stacks/memory.h"
#include "stacks/tree.h"

/* Reads up to the ring's end, and returns how many were whole. */
static size_t read_costs(int pid, uintptr_t journal, uint64_t first, size_t count,
                         struct journal_entry *costs)
{
    if (process_read(pid, journal + first % JOURNAL_SIZE * sizeof *costs, costs,
                     count * sizeof *costs) != 0)
        return 0;
    size_t whole = 0;
    while (whole < count && costs[whole].serial == (uint32_t)(first + whole + 1) &&
           costs[whole].stack <= STABLE_CHUNK_ITEMS * STABLE_CHUNK_LIMIT)
        whole++;
    return whole;
}

static void put_cost(struct record_buffer *out, const struct journal_entry *cost, uint64_t slice)
{
    const uint64_t fields[] = {
        cost->thread,  0,           cost->stack, cost->kind, cost->activity, cost->region,
        cost->samples, cost->value, cost->waited};
    for (size_t index = 0; index < G_N_ELEMENTS(fields); index++)
        record_put_number(out, fields[index]);
    record_put_period(out,
                      (struct period){cost->phase, is_thread_total(cost->kind) ? NO_SLICE : slice});
}

/* False if there is nothing to add. */
static bool add_batch(struct unsaved *unsaved, int pid, const struct process_status *status,
                      uint64_t slice)
{
    uint64_t first = unsaved->costs_copied;
    size_t count = MIN(status->journal_count - first, JOURNAL_SIZE - first % JOURNAL_SIZE);
    g_autofree struct journal_entry *costs = g_new(struct journal_entry, count);
    count = count > 0 ? read_costs(pid, status->journal, first, count, costs) : 0;
    if (count == 0)
        return false;
    uint32_t last_stack = unsaved->stacks_copied;
    for (size_t index = 0; index < count; index++)
        last_stack = MAX(last_stack, costs[index].stack);
    struct record_buffer *out = &unsaved->batches;
    unsaved->stacks_copied =
        stack_tree_put_remote(pid, status->stack_tree, unsaved->stacks_copied, last_stack, out);
    record_put_number(out, count);
    for (size_t index = 0; index < count; index++)
        put_cost(out, &costs[index], slice);
    unsaved->costs_copied += count;
    return true;
}

/* They only grow until the process saves them, so fewer mean that it has just died. */
static void copy_names(struct unsaved *unsaved, int pid, const struct process_status *status)
{
    struct record_buffer names = {0};
    interpreters_put_remote(pid, status->interpreters, &names);
    if (names.size > unsaved->names.size) {
        record_buffer_deinit(&unsaved->names);
        unsaved->names = names;
    } else {
        record_buffer_deinit(&names);
    }
}

void unsaved_copy(struct unsaved *unsaved, int pid, const struct process_status *status,
                  uint64_t elapsed)
{
    if (memcmp(&status->saved, &unsaved->base, sizeof unsaved->base) != 0) {
        unsaved->base = status->saved;
        unsaved->costs_copied = status->saved.journal_count;
        unsaved->stacks_copied = (uint32_t)status->saved.stacks;
        unsaved->batches.size = unsaved->names.size = 0;
    }
    /* Very many threads can overrun the ring between two looks. */
    if (status->journal_count - unsaved->costs_copied > JOURNAL_SIZE)
        unsaved->costs_copied = status->journal_count - JOURNAL_SIZE / 2;
    unsigned shift = MIN(status->slice_shift, 32);
    uint64_t slice = slice_on_grid(grid_index(status->offset + elapsed, shift), shift);
    uint32_t old_stacks = unsaved->stacks_copied;
    while (add_batch(unsaved, pid, status, slice))
        unsaved->has_grown = true;
    if (unsaved->stacks_copied != old_stacks)
        copy_names(unsaved, pid, status);
}

bool unsaved_is_needed(const struct unsaved *unsaved, const char *path)
{
    struct stat file;
    return unsaved->batches.size > 0 && stat(path, &file) == 0 &&
           (uint64_t)file.st_size == unsaved->base.file_size;
}

void unsaved_put(const struct unsaved *unsaved, struct record_buffer *out)
{
    record_buffer_add(out, &unsaved->names);
    record_begin(out, RECORD_UNSAVED);
    record_put_number(out, unsaved->base.elapsed);
    record_put_number(out, SAMPLE_ROW_WIDTH + 1);
    record_put_span(out, unsaved->batches.data, unsaved->batches.size);
    record_end(out);
}

void unsaved_deinit(struct unsaved *unsaved)
{
    record_buffer_deinit(&unsaved->batches);
    record_buffer_deinit(&unsaved->names);
}
