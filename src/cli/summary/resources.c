/* The summary's lines on memory, and on reading and writing. */
#include <signal.h>
#include <string.h>

#include "analysis/view/time_split.h"
#include "base/clock.h"
#include "cli/io/tables.h"
#include "cli/memory/sentences.h"
#include "cli/output/cost_cells.h"
#include "cli/summary/parts.h"
#include "launch/memory_limit.h"

enum {
    LARGE_PROCESS = 256000000,
    LARGE_GROWTH = 32000000,
    NOTABLE_TRAFFIC = 1000000,
};

static bool was_killed(const struct process *process)
{
    return process->ending == ENDING_NONE ||
           (process->ending == ENDING_SIGNAL && process->ending_code == SIGKILL);
}

/* The ranks of a host share its memory, although they may not have their peaks at one time. */
static uint64_t size_on_host(const struct profile *profile, const struct sizes *sizes)
{
    const char *host = profile->processes[sizes->rows[0].process].host;
    uint64_t sum = 0;
    for (uint32_t row = 0; row < sizes->count; row++) {
        const struct process *process = &profile->processes[sizes->rows[row].process];
        if (process->host == host && (sizes->are_ranks || was_killed(process)))
            sum += sizes->rows[row].peak_resident;
    }
    return sum;
}

/* Returns whether memory is worth a closer look. */
static bool append_trouble(GString *text, const struct profile *profile, const struct sizes *sizes)
{
    const struct process_size *largest = &sizes->rows[0];
    struct size_history history = size_history_of(profile, largest->process);
    uint64_t limit = was_killed(&profile->processes[largest->process]) ? memory_limit() : 0;
    /* The last second is missing, in which a process can grow by a lot. */
    bool is_near_limit = limit > 0 && size_on_host(profile, sizes) > limit / 2;
    bool is_growing = profile->processes[largest->process].elapsed >= SECOND &&
                      steady_growth(&history.resident) >= LARGE_GROWTH;
    if (is_near_limit)
        g_string_append_printf(text, ". It was killed near the memory limit of %s",
                               format_bytes(limit).text);
    else if (is_growing)
        g_string_append(text, ", and still growing");
    return is_near_limit || is_growing || largest->peak_resident >= LARGE_PROCESS;
}

static void append_largest_line(GString *text, const struct profile *profile,
                                const struct heap_analysis *heap)
{
    g_autofree char *peak = describe_heap_peak(profile, heap);
    g_string_append_printf(text, ". Heap: %s", peak);
    if (heap->line_count == 0)
        return;
    const struct heap_line *line = &heap->lines[0];
    const struct location *location = &profile->locations[line->location];
    g_autofree char *source = describe_source(profile, location->file, location->line);
    if (source)
        g_string_append_printf(text, "; %s%s%s holds %s", line->variable ?: "",
                               line->variable ? " at " : "", source,
                               format_bytes(line->amounts[HEAP_PEAK]).text);
}

static void print_memory(const struct summary *summary, const struct sizes *sizes)
{
    const struct profile *profile = summary->view->profile;
    g_autofree char *resident = describe_resident(profile, sizes);
    g_autoptr(GString) text = g_string_new(resident);
    bool is_troubled = append_trouble(text, profile, sizes);
    OWNED(heap_analysis) *heap = heap_analyse(summary->view);
    if (heap)
        append_largest_line(text, profile, heap);
    g_string_append(text,
                    is_troubled && !heap ? ". To see what holds it, record with --memory." : ".");
    print_summary_line(summary, "Memory:", text->str);
}

static void append_files(GString *text, const struct view *view)
{
    OWNED(io_analysis) *io = io_analyse(view);
    struct time_split split = split_time(view);
    uint64_t on_files = split.times[TIME_FILES] + split.times[TIME_UNPLACED_KERNEL];
    if (io && io->file_count > 0)
        g_string_append_printf(text, ". %s takes longest, %s",
                               short_path(view->profile, io->files->path),
                               format_nanoseconds(io->files->amounts.time).text);
    else if (!io && on_files > split.total / 20)
        g_string_append(text, ". To see the files and lines, record with --io");
    g_string_append_c(text, '.');
}

static void print_traffic(const struct summary *summary, const struct sizes *sizes)
{
    const struct process_size *busiest = sizes->rows;
    for (const struct process_size *row = sizes->rows; row < sizes->rows + sizes->count; row++) {
        if (row->bytes_read + row->bytes_written > busiest->bytes_read + busiest->bytes_written)
            busiest = row;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%s%s read and %s written", sizes->bytes_warning ? "at least " : "",
                    format_bytes(sizes->bytes_read).text, format_bytes(sizes->bytes_written).text);
    if (sizes->are_ranks && sizes->count > 1)
        g_string_append_printf(
            text, "; %s by rank %u, mean %s",
            format_bytes(busiest->bytes_read + busiest->bytes_written).text,
            summary->view->profile->processes[busiest->process].rank,
            format_bytes((sizes->bytes_read + sizes->bytes_written) / sizes->count).text);
    append_files(text, summary->view);
    print_summary_line(summary, "I/O:", text->str);
}

void print_resources(const struct summary *summary)
{
    OWNED(sizes) *sizes = sizes_create(summary->view);
    if (sizes->count > 0)
        print_memory(summary, sizes);
    if (sizes->count > 0 && sizes->bytes_read + sizes->bytes_written >= NOTABLE_TRAFFIC)
        print_traffic(summary, sizes);
}
