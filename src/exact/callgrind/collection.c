#include "exact/callgrind/collection.h"

#include "exact/callgrind/tracker.h"
#include "exact/runtime/failure.h"
#include "exact/runtime/tool.h"
#include "exact/translator/blocks.h"

bool is_instrumenting;
bool is_settling;

/* By block: one more than the first counter that was made for it, or 0. */
static uint32_t first_counters[BLOCK_LIMIT + 1];

void collection_note_site(const struct site *site)
{
    if (site->index == 0 && !site->is_stub)
        first_counters[block_index(site->block)] = counters_in_use() + 1;
}

void collection_forget_blocks(void)
{
    for (uint32_t block = 0; is_settling && block < BLOCK_LIMIT; block++) {
        if (first_counters[block] != 0)
            first_counters[block] = 0;
    }
}

static void settle_counter(struct thread *thread, uint32_t slot)
{
    if (!thread->tracker->is_dropping)
        thread->tracker->kept[slot] += thread->counters[slot];
    thread->counters[slot] = 0;
}

static void settle_range(struct thread *thread, uint32_t first, uint32_t end)
{
    for (uint32_t slot = first; slot < end; slot++) {
        if (thread->counters[slot] != 0)
            settle_counter(thread, slot);
    }
}

/* Translated code lists only the path, not what its block has counted. Settling some
 * other counter along with them does no harm: all that are not zero are due. */
static void settle_path(struct thread *thread, const struct path *path)
{
    const uint32_t *firsts = &first_counters[block_index(path->block)];
    settle_range(thread, firsts[0] - 1, firsts[1] > 0 ? firsts[1] - 1 : counters_in_use());
}

/* The thread's calls must be paused. */
static void settle(struct thread *thread)
{
    struct tracker *tracker = thread->tracker;
    for (const uint32_t *slot = tracker->touched; slot < thread->touched_end; slot++) {
        const struct counter *meaning = counter_meaning(*slot);
        settle_counter(thread, *slot);
        if (meaning->kind == COUNTER_PATH)
            settle_path(thread, meaning->path);
    }
    thread->touched_end = tracker->touched;
    if (tracker->is_dropping) {
        tallies_list_active(&thread->contexts);
        tallies_clear(&thread->contexts);
    } else {
        tally_of(&tracker->kept_contexts, ROOT_NODE); /* The sign that something is kept. */
        tallies_move(&thread->contexts, &tracker->kept_contexts);
    }
}

void collection_hand_over(struct thread *thread)
{
    struct tracker *tracker = tracker_of(thread);
    if (thread->touched_end)
        settle(thread);
    if (tracker->kept_contexts.all.count == 0)
        return;
    for (uint32_t slot = 0, count = counters_in_use(); slot < count; slot++) {
        if (tracker->kept[slot] != 0) {
            thread->counters[slot] += tracker->kept[slot];
            tracker->kept[slot] = 0;
        }
    }
    tallies_move(&tracker->kept_contexts, &thread->contexts);
    tallies_drop(&tracker->kept_contexts);
}

void collection_forget_counts(struct thread *thread)
{
    struct tracker *tracker = tracker_of(thread);
    pages_clear(tracker->kept, counters_in_use() * sizeof *tracker->kept);
    tallies_drop(&tracker->kept_contexts);
}

void collection_add_calls(struct thread *thread, const struct frame *frame, int64_t calls)
{
    struct tracker *tracker = thread->tracker;
    if (tracker->is_dropping)
        return;
    tracker->kept[edge_calls_counter(edge_of(frame))] += (uint64_t)calls;
    tally_of(&tracker->kept_contexts, node_of(frame))->amounts[COLUMN_CALLS] += (uint64_t)calls;
}

void collection_recount_calls(struct thread *thread)
{
    for (struct frame *frame = thread->top; frame > thread->frames; frame--) {
        frame->marks &= ~FRAME_IS_COUNTED;
        collection_add_calls(thread, frame, 1);
    }
}

static void begin_dropping(struct thread *thread)
{
    struct tracker *tracker = thread->tracker;
    for (unsigned event = 0; event < event_count; event++)
        tracker->frozen[event] = kept_total(thread, event);
    tracker->is_dropping = true;
    /* The calls that are open now have been counted. */
    for (struct frame *frame = thread->top; frame > thread->frames; frame--)
        frame->marks |= FRAME_IS_COUNTED;
}

static void begin_keeping(struct thread *thread)
{
    struct tracker *tracker = thread->tracker;
    for (unsigned event = 0; event < event_count; event++)
        tracker->dropped[event] = thread->events[event] - tracker->frozen[event];
    tracker->is_dropping = false;
    for (const struct frame *frame = thread->top; frame > thread->frames; frame--) {
        if (!(frame->marks & FRAME_IS_COUNTED))
            collection_add_calls(thread, frame, 1);
    }
}

void collection_update(struct thread *thread)
{
    struct tracker *tracker = tracker_of(thread);
    bool drops = tracker->is_toggled_off || !is_instrumenting;
    if (drops == tracker->is_dropping)
        return;
    calls_pause(thread);
    settle(thread);
    (drops ? begin_dropping : begin_keeping)(thread);
    calls_resume(thread);
}

void collection_start(struct thread *thread)
{
    struct tracker *tracker = tracker_of(thread);
    if (is_settling && !thread->touched_end)
        thread->touched_end = tracker->touched;
}
