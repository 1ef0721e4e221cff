#include "exact/callgrind/collection.h"

#include "exact/callgrind/tracker.h"
#include "exact/runtime/settings.h"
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

static void settle_counter(struct thread *thread, uint32_t slot, uint32_t context)
{
    struct tracker *tracker = thread->tracker;
    uint64_t value = thread->counters[slot];
    thread->counters[slot] = 0;
    enum counter_kind kind = counter_meaning(slot)->kind;
    /* Arcs have accounts of their own. */
    bool is_for_arcs =
        settings.callgrind.has_contexts && (kind == COUNTER_INCLUSIVE || kind == COUNTER_CALLS);
    if (!tracker->is_dropping && !is_for_arcs)
        ledger_row(&tracker->ledger, context, slot, 1)->value += value;
}

static void settle_range(struct thread *thread, uint32_t first, uint32_t end, uint32_t context)
{
    for (uint32_t slot = first; slot < end; slot++) {
        if (thread->counters[slot] != 0)
            settle_counter(thread, slot, context);
    }
}

/* Translated code lists only the path, not what its block and its call have counted. Settling some
 * other counter along with them does no harm: all that are not zero are due. */
static void settle_path(struct thread *thread, const struct path *path, uint32_t context)
{
    const uint32_t *firsts = &first_counters[block_index(path->block)];
    settle_range(thread, firsts[0] - 1, firsts[1] > 0 ? firsts[1] - 1 : counters_in_use(), context);
    if (path->edge && !path->edge->is_observed) {
        uint32_t row = edge_counters(path->edge);
        settle_range(thread, row, row + event_count, context);
    }
}

void collection_settle(struct thread *thread, uint32_t context)
{
    struct tracker *tracker = thread->tracker;
    for (const uint32_t *slot = tracker->touched; slot < thread->touched_end; slot++) {
        const struct counter *meaning = counter_meaning(*slot);
        unsigned width = meaning->kind == COUNTER_INCLUSIVE ? event_count : 1;
        settle_range(thread, *slot, *slot + width, context);
        if (meaning->kind == COUNTER_PATH)
            settle_path(thread, meaning->path, context);
    }
    if (is_settling)
        thread->touched_end = tracker->touched;
}

void collection_add_totals(struct thread *thread, const struct frame *frame, int64_t sign)
{
    if (!settings.callgrind.has_contexts || arc_of(frame)->is_hidden)
        return;
    struct ledger_entry *row = ledger_row(&thread->tracker->ledger, arc_tag_of(frame),
                                          edge_counters(edge_of(frame)), event_count);
    for (unsigned event = 0; event < event_count; event++)
        row[event].value += (uint64_t)sign * kept_total(thread, event);
}

void collection_add_calls(struct thread *thread, const struct frame *frame, int64_t calls)
{
    struct tracker *tracker = thread->tracker;
    if (tracker->is_dropping || arc_of(frame)->is_hidden)
        return;
    uint32_t slot = edge_calls_counter(edge_of(frame));
    ledger_row(&tracker->ledger, arc_tag_of(frame), slot, 1)->value += (uint64_t)calls;
}

void collection_recount_calls(struct thread *thread)
{
    for (struct frame *frame = thread->top; frame > thread->frames; frame--) {
        frame->context &= ~FRAME_IS_COUNTED;
        collection_add_calls(thread, frame, 1);
    }
}

static void begin_dropping(struct thread *thread)
{
    struct tracker *tracker = thread->tracker;
    for (unsigned event = 0; event < event_count; event++)
        tracker->frozen[event] = kept_total(thread, event);
    tracker->is_dropping = true;
    for (struct frame *frame = thread->top; frame > thread->frames; frame--)
        frame->context |= FRAME_IS_COUNTED;
}

static void begin_keeping(struct thread *thread)
{
    struct tracker *tracker = thread->tracker;
    for (unsigned event = 0; event < event_count; event++)
        tracker->dropped[event] = thread->events[event] - tracker->frozen[event];
    tracker->is_dropping = false;
    for (const struct frame *frame = thread->top; frame > thread->frames; frame--) {
        if (!(frame->context & FRAME_IS_COUNTED))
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
    collection_settle(thread, arc_of(thread->top)->callee);
    (drops ? begin_dropping : begin_keeping)(thread);
    calls_resume(thread);
}

void collection_start(struct thread *thread)
{
    struct tracker *tracker = tracker_of(thread);
    if (is_settling && !thread->touched_end)
        thread->touched_end = tracker->touched;
}
