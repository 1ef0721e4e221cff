#include "formats/export/export.h"

#include "analysis/measure/executions.h"
#include "formats/callgrind/dialect.h"
#include "formats/callgrind/write.h"
#include "profile/bursts.h"

/* NULL if the view has several. */
static const struct process *only_process(const struct view *view)
{
    const struct process *only = NULL;
    for (uint32_t thread = 0; thread < view->profile->thread_count; thread++) {
        const struct process *process =
            &view->profile->processes[view->profile->threads[thread].process];
        if (view->threads[thread] && only && only != process)
            return NULL;
        only = view->threads[thread] ? process : only;
    }
    return only;
}

/* One part, since callgrind_annotate reads no more. */
bool export_callgrind(const struct view *view, FILE *stream, GError **error)
{
    (void)error;
    const struct profile *profile = view->profile;
    uint32_t metrics[METRIC_LIMIT];
    bool has_addresses = instruction_executions(profile) != NULL;
    struct callgrind_options options = {.with_addresses = has_addresses,
                                        .with_jumps = true,
                                        .without_calls = !view->knows_inclusive,
                                        .metrics = metrics};
    /* Readers sort by the first event. */
    uint32_t chosen = profile_find_metric(profile, view->measure.name);
    if (chosen != NO_ID)
        metrics[options.metric_count++] = chosen;
    for (uint32_t metric = 0; metric < profile->metric_count; metric++) {
        if (metric != chosen && !metric_is_auxiliary(&profile->metrics[metric]))
            metrics[options.metric_count++] = metric;
    }

    g_autoptr(GPtrArray) descriptions = g_ptr_array_new_with_free_func(g_free);
    for (uint32_t note = 0; note < profile->note_count; note++)
        g_ptr_array_add(descriptions,
                        g_strconcat(CALLGRIND_NOTE_DESCRIPTION, profile->notes[note].text, NULL));
    if (profile_has_bursts(profile))
        g_ptr_array_add(descriptions, g_strdup(CALLGRIND_NOTE_DESCRIPTION BURSTS_NOTE));
    g_ptr_array_add(descriptions, NULL);
    const struct process *process = only_process(view);
    callgrind_write(stream, view, &options,
                    &(struct callgrind_part){.command = profile->command,
                                             .pid = process ? process->pid : 0,
                                             .has_rank = process && process->rank != NO_ID,
                                             .rank = process ? process->rank : 0,
                                             .descriptions = (const char **)descriptions->pdata});
    return true;
}
