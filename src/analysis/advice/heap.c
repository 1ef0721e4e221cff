/* What a run with --memory adds: lines whose memory keeps growing, and the bytes behind the
 * findings about allocation. */
#include <string.h>

#include "analysis/advice/advisor.h"
#include "analysis/memory/heap.h"

enum {
    LEAST_GROWTH = 4000000,
    LEAST_SHARE_OF_PEAK = 20, /* A twentieth. */
};

static void advise_on_growth(struct advisor *advisor, const struct heap_analysis *heap,
                             const struct heap_line *line)
{
    uint64_t growth = steady_growth(&line->live);
    if (growth < MAX(LEAST_GROWTH, heap->total.amounts[HEAP_PEAK] / LEAST_SHARE_OF_PEAK))
        return;
    const struct process *process = &advisor->profile->processes[heap->process];
    struct finding finding = finding_at(advisor, line->location);
    finding.kind = "memory-growth";
    finding.title = g_strdup("Memory keeps growing");
    finding.evidence = g_strdup_printf(
        "%s grew by %s in %s, and was still growing near the end; %s was never freed.",
        line->variable ?: "What this line allocates", format_bytes(growth).text,
        format_nanoseconds(process->elapsed).text, format_bytes(line->amounts[HEAP_UNFREED]).text);
    finding.remedy = g_strdup(
        "A longer run will need more. Free each step's memory when the step ends, or write results "
        "out instead of keeping them. In Fortran, an allocatable is freed on return; a pointer is "
        "not.");
    add_finding(advisor, finding);
}

/* A finding about allocation is of a whole function, and one about a temporary of a line. */
static void add_bytes(struct finding *finding, const struct profile *profile,
                      const struct heap_analysis *heap)
{
    bool is_of_line = strcmp(finding->kind, "array-temporary") == 0;
    if (!is_of_line && strcmp(finding->kind, "allocation") != 0)
        return;
    uint64_t bytes = 0, calls = 0;
    for (const struct heap_line *line = heap->lines; line < heap->lines + heap->line_count;
         line++) {
        const struct location *place = &profile->locations[line->location];
        if (place->function == finding->function && (!is_of_line || place->line == finding->line)) {
            bytes += line->amounts[HEAP_ALLOCATED];
            calls += line->amounts[HEAP_ALLOCATIONS];
        }
    }
    if (calls == 0)
        return;
    g_autofree char *before = finding->evidence;
    finding->evidence =
        g_strdup_printf("%s It allocates %s in %s call%s.", before, format_bytes(bytes).text,
                        format_count(calls).text, plural(calls));
}

void advise_on_heap(struct advisor *advisor)
{
    OWNED(heap_analysis) *heap = heap_analyse(advisor->view);
    for (uint32_t index = 0; heap && index < advisor->advice->finding_count; index++)
        add_bytes(&advisor->advice->findings[index], advisor->profile, heap);
    for (uint32_t index = 0; heap && index < heap->line_count; index++)
        advise_on_growth(advisor, heap, &heap->lines[index]);
}
