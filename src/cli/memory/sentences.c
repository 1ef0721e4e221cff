#include "cli/memory/sentences.h"

/* Beside a process of this size, the sampler's megabyte or two do not matter. */
enum {
    DWARFS_SAMPLER = 50 * 1000 * 1000
};

static void append_rank(GString *text, const struct profile *profile, uint32_t process)
{
    if (profile->processes[process].rank != NO_ID && profile->world_size > 1)
        g_string_append_printf(text, " in rank %u", profile->processes[process].rank);
}

char *describe_resident(const struct profile *profile, const struct sizes *sizes)
{
    const struct process_size *largest = &sizes->rows[0];
    enum ending ending = profile->processes[largest->process].ending;
    GString *text = g_string_new(ending == ENDING_EXIT || ending == ENDING_EXEC ? "" : "at least ");
    g_string_append_printf(text, "%s at the peak", format_bytes(largest->peak_resident).text);
    append_rank(text, profile, largest->process);
    if (sizes->count > 1 && sizes->are_ranks)
        g_string_append_printf(text, ", mean %s", format_bytes(sizes->mean_resident).text);
    else if (sizes->count > 1)
        g_string_append(text, " in the largest process");
    if (profile_is_exact(profile) || largest->peak_resident < DWARFS_SAMPLER)
        g_string_append(text, ", with sonde's own");
    return g_string_free(text, false);
}

char *describe_heap_peak(const struct profile *profile, const struct heap_analysis *heap)
{
    uint64_t peak = heap->total.amounts[HEAP_PEAK];
    GString *text = g_string_new(format_bytes(peak).text);
    if (heap->peak_error > 0)
        g_string_append_printf(text, " ±%s", format_bytes(heap->peak_error).text);
    g_string_append(text, " at its peak");
    append_rank(text, profile, heap->process);
    g_string_append_printf(
        text, ", after %s",
        format_nanoseconds(process_heap(profile, heap->process)->peak_time).text);
    if (!is_mostly_touched(&heap->total))
        g_string_append_printf(text, "; %s of that touched",
                               format_bytes(heap_touched(&heap->total)).text);
    return g_string_free(text, false);
}
