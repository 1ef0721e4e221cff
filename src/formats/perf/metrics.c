#include "formats/perf/metrics.h"

#include <string.h>

#include "base/text.h"
#include "profile/profile.h"
#include "support/array.h"

static bool is_clock(const struct perf_event_attr *event)
{
    return event->type == PERF_TYPE_SOFTWARE &&
           (event->config == PERF_COUNT_SW_CPU_CLOCK || event->config == PERF_COUNT_SW_TASK_CLOCK);
}

/* The names are at the end of the file, which may be missing. */
static char *name_by_number(const struct perf_event_attr *event)
{
    static const char *const hardware[] = {"cycles",       "instructions", "cache-references",
                                           "cache-misses", "branches",     "branch-misses"};
    static const char *const software[] = {"cpu-clock",        "task-clock",     "page-faults",
                                           "context-switches", "cpu-migrations", "minor-faults",
                                           "major-faults"};
    /* The upper half chooses a kind of core. */
    uint32_t number = (uint32_t)event->config;
    if (event->type == PERF_TYPE_HARDWARE && number < G_N_ELEMENTS(hardware))
        return g_strdup(hardware[number]);
    if (event->type == PERF_TYPE_SOFTWARE && number < G_N_ELEMENTS(software))
        return g_strdup(software[number]);
    return g_strdup_printf("event-%u-%llx", event->type, event->config);
}

static char *full_name(const struct perf_file *file, uint32_t event)
{
    bool is_listed = file->event_names && event < g_strv_length(file->event_names);
    return is_listed && *file->event_names[event] ? g_strdup(file->event_names[event])
                                                  : name_by_number(&file->events[event]);
}

/* A processor with two kinds of core has an event for each, as in "cpu_atom/cycles/P". */
static const char *after_core_kind(const char *name)
{
    return text_after(name, "cpu_core/") ?: text_after(name, "cpu_atom/");
}

/* Without modifiers such as ":u" and ":ppp", which perf adds by itself. */
static char *short_name(const struct perf_file *file, uint32_t event)
{
    const struct perf_event_attr *attributes = &file->events[event];
    g_autofree char *name = full_name(file, event);
    if (attributes->exclude_user || attributes->type == PERF_TYPE_TRACEPOINT)
        return g_steal_pointer(&name);
    if (is_clock(attributes))
        return g_strdup("cpu");
    const char *inner = after_core_kind(name);
    return inner ? g_strndup(inner, strcspn(inner, "/:")) : g_strndup(name, strcspn(name, ":"));
}

static uint32_t find_metric(const struct perf_metrics *metrics, const char *name)
{
    for (uint32_t index = 0; index < metrics->count; index++) {
        if (strcmp(metrics->list[index].name, name) == 0)
            return index;
    }
    return NO_ID;
}

static bool count_different_cores(const struct perf_file *file, uint32_t first, uint32_t second)
{
    g_autofree char *one = full_name(file, first), *other = full_name(file, second);
    return after_core_kind(one) && after_core_kind(other) && strcmp(one, other) != 0 &&
           strcmp(after_core_kind(one), after_core_kind(other)) == 0;
}

static uint32_t add_metric(struct perf_metrics *metrics, const struct perf_file *file,
                           uint32_t event)
{
    g_autofree char *brief = short_name(file, event), *full = full_name(file, event);
    g_autofree char *numbered = g_strdup_printf("%s#%u", full, event + 1);
    uint32_t namesake = find_metric(metrics, brief);
    if (namesake != NO_ID && count_different_cores(file, metrics->events[namesake], event))
        return namesake;
    if (metrics->count == METRIC_LIMIT)
        return NO_ID;
    const char *name = namesake == NO_ID && *brief           ? brief
                       : find_metric(metrics, full) == NO_ID ? full
                                                             : numbered;
    metrics->events[metrics->count] = event;
    metrics->list[metrics->count] = (struct metric_record){
        g_intern_string(name), is_clock(&file->events[event]) ? UNIT_SECONDS : "events"};
    return metrics->count++;
}

bool perf_metrics_choose(struct perf_metrics *metrics, const struct tasks *tasks)
{
    const struct perf_file *file = tasks->file;
    *metrics = (struct perf_metrics){.by_event = id_array_create(file->event_count)};
    g_autofree bool *has_samples = g_new0(bool, file->event_count + 1);
    for (uint32_t image = 0; image < tasks->image_count; image++) {
        for (size_t index = 0; index < tasks->images[image].sample_count; index++)
            has_samples[tasks->images[image].samples[index].event] = true;
    }
    for (uint32_t event = 0; event < file->event_count; event++) {
        if (has_samples[event] &&
            (metrics->by_event[event] = add_metric(metrics, file, event)) == NO_ID)
            return false;
    }
    return true;
}
