/* The timeline in Chrome's Trace Event Format, which Perfetto reads. Each thread has two tracks:
 * its states inside its regions, and its stacks. */
#include <jansson.h>

#include "formats/export/export.h"
#include "profile/loading/timeline.h"
#include "profile/namesakes.h"
#include "support/array.h"
#include "support/plain_text.h"

enum {
    SLICE_LIMIT = 100000,
    DEPTH_LIMIT = 200,
};

/* Neighbouring slices share the events of the names that they begin with. */
struct open_event {
    const char *name;
    uint64_t start;
};

struct lane {
    FILE *stream;
    const char *const *function_names;
    const char *category;
    uint32_t pid, tid;
    uint64_t end;
    uint32_t depth;
    struct open_event open[DEPTH_LIMIT];
};

static json_t *json_plain(const char *text)
{
    g_autofree char *plain = plain_text(text);
    return json_string(plain);
}

static void put_event(FILE *stream, json_t *event)
{
    json_dumpf(event, stream, JSON_COMPACT);
    fputs(",\n", stream);
    json_decref(event);
}

/* Whole microseconds, so that rounding never makes an event outlast its parent. */
static void close_events(struct lane *lane, uint32_t depth)
{
    for (uint32_t index = depth; index < lane->depth; index++) {
        json_int_t start = (json_int_t)(lane->open[index].start / 1000);
        put_event(lane->stream, json_pack("{ss so ss si si sI sI}", "ph", "X", "name",
                                          json_plain(lane->open[index].name), "cat", lane->category,
                                          "pid", lane->pid, "tid", lane->tid, "ts", start, "dur",
                                          (json_int_t)(lane->end / 1000) - start));
    }
    lane->depth = depth;
}

/* `names` are interned, and go from the outermost inwards. */
static void add_names(struct lane *lane, const struct timeline_slice *slice,
                      const char *const *names, uint32_t count)
{
    uint32_t shared = 0;
    while (slice->start == lane->end && shared < MIN(count, lane->depth) &&
           lane->open[shared].name == names[shared])
        shared++;
    close_events(lane, shared);
    for (; lane->depth < count; lane->depth++)
        lane->open[lane->depth] = (struct open_event){names[lane->depth], slice->start};
    lane->end = slice->start + slice->duration;
}

static void add_state(struct lane *lane, const struct timeline_slice *slice)
{
    bool has_region = slice->region != NO_ID;
    const char *names[] = {has_region ? lane->function_names[slice->region] : NULL,
                           timeline_state_name(slice)};
    add_names(lane, slice, names + !has_region, 1 + has_region);
}

static void add_stack(struct lane *lane, const struct view *view,
                      const struct timeline_slice *slice)
{
    uint32_t leaf = slice->node == NO_ID ? NO_ID : view->item_frames[slice->node];
    uint32_t depth = 0;
    for (uint32_t frame = leaf; frame != NO_ID; frame = view->frames[frame].parent)
        depth++;
    const char *names[DEPTH_LIMIT];
    uint32_t index = depth;
    for (uint32_t frame = leaf; frame != NO_ID; frame = view->frames[frame].parent)
        if (--index < DEPTH_LIMIT)
            names[index] = lane->function_names[view->frames[frame].function];
    add_names(lane, slice, names, MIN(depth, DEPTH_LIMIT));
}

static bool is_in_focus(const struct view *view, const struct timeline_slice *slice)
{
    return slice->node == NO_ID ? !view->in_focus
                                : view_in_focus(view, view->item_frames[slice->node]);
}

static void put_name(const struct lane *lane, const char *what, const char *name)
{
    put_event(lane->stream,
              json_pack("{ss ss si si s{so}}", "ph", "M", "name", what, "pid", lane->pid, "tid",
                        lane->tid, "args", "name", json_plain(name)));
}

static void put_names(const struct lane *states, const struct lane *stacks,
                      const struct profile *profile, const struct thread *thread)
{
    const struct process *process = &profile->processes[thread->process];
    g_autofree char *program = g_path_get_basename(process->executable ?: "process");
    g_autofree char *process_name =
        process->rank != NO_ID
            ? g_strdup_printf("rank %u on %s", process->rank, process->host ?: "?")
            : g_strdup_printf("%s (pid %u)", program, process->pid);
    g_autofree char *states_name = g_strdup_printf("thread %u", thread->number);
    g_autofree char *stacks_name = g_strdup_printf("thread %u stacks", thread->number);
    put_name(states, "process_name", process_name);
    put_name(states, "thread_name", states_name);
    put_name(stacks, "thread_name", stacks_name);
}

bool export_trace(const struct view *view, FILE *stream, GError **error)
{
    const struct profile *profile = view->profile;
    OWNED(timeline) *timeline = timeline_create(profile, view->threads, SLICE_LIMIT);
    if (!timeline)
        return fail(error, "this profile has no timeline: only runs that sonde sampled have one.\n"
                           "Record a run of some milliseconds or more, without --exact.");
    g_autofree const char **names = distinct_names(profile);
    fputs("{\"traceEvents\":[\n", stream);
    /* Real ids repeat across hosts, so tracks are numbered in their order. */
    uint32_t pid = 0, process = NO_ID;
    for (uint32_t index = 0; index < timeline->track_count; index++) {
        const struct timeline_track *track = &timeline->tracks[index];
        const struct thread *thread = &profile->threads[track->thread];
        if (thread->process != process)
            pid = 2 * index + 1;
        process = thread->process;
        struct lane states = {stream, names, "state", pid, 2 * index + 1, 0, 0, {{0}}};
        struct lane stacks = {stream, names, "stack", pid, 2 * index + 2, 0, 0, {{0}}};
        put_names(&states, &stacks, profile, thread);
        for (uint32_t slice = 0; slice < track->slice_count; slice++) {
            if (!is_in_focus(view, &track->slices[slice]))
                continue;
            add_state(&states, &track->slices[slice]);
            add_stack(&stacks, view, &track->slices[slice]);
        }
        close_events(&states, 0);
        close_events(&stacks, 0);
    }
    /* The last event is one without a comma. */
    fprintf(stream,
            "{\"ph\":\"M\",\"name\":\"resolution\",\"pid\":1,\"tid\":1,\"args\":{\"ns\":"
            "%" G_GUINT64_FORMAT "}}\n]}\n",
            timeline->resolution);
    return true;
}
