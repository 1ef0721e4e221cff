#include "exact/counting/calls.h"

#include "exact/program/regions.h"
#include "exact/runtime/tool.h"

static void open_frame(struct thread *thread, struct frame *frame)
{
    frame->instructions = thread->events[EVENT_INSTRUCTIONS];
    frame->marks &= ~FRAME_IS_MIRRORED;
    for (struct tally *tally = frame->tally; tally; tally = second_payer(thread, tally)) {
        for (unsigned event = EVENT_INSTRUCTIONS + 1; event < event_count; event++) {
            if (is_running_event(event))
                tally->amounts[COLUMN_EVENTS + event] -= thread->events[event];
        }
    }
}

static void close_frame(struct thread *thread, const struct frame *frame)
{
    frame->tally->amounts[COLUMN_CALLS] += frame > thread->frames;
    for (struct tally *tally = frame->tally; tally; tally = second_payer(thread, tally)) {
        tally->amounts[COLUMN_EVENTS + EVENT_INSTRUCTIONS] -= frame->instructions;
        for (unsigned event = 0; event < event_count; event++) {
            if (is_running_event(event))
                tally->amounts[COLUMN_EVENTS + event] += thread->events[event];
        }
    }
}

static void open_start(struct thread *thread)
{
    const struct region *region = region_at(PROGRAM_COUNTER(thread));
    struct place start =
        place_in(region ? region->module : &generated_code, PROGRAM_COUNTER(thread));
    thread->frames->tally = context_child(thread, tally_of(&thread->contexts, ROOT_NODE),
                                          call_key(edge_to_start(start)));
    open_frame(thread, thread->frames);
}

void calls_choose_landings(struct thread *thread)
{
    thread->landings = edges_first_landing(variant_of(thread));
}

void calls_start(struct thread *thread)
{
    calls_choose_landings(thread);
    thread->top = thread->frames;
    thread->stack_origin = STACK_POINTER(thread) + RETURN_ADDRESS_SIZE;
    open_start(thread);
}

void calls_restart(struct thread *thread)
{
    close_frame(thread, thread->frames);
    open_start(thread);
}

void calls_enter_at(struct thread *thread, struct edge *edge, uint64_t stack_pointer)
{
    thread_grow_frames(thread, (uint64_t)(thread->top + 1));
    struct tally *tally = context_child(thread, thread->top->tally, call_key(edge));
    struct frame *frame = ++thread->top;
    *frame =
        (struct frame){.stack_pointer = stack_pointer, .tally = tally, .edge = edge_offset(edge)};
    open_frame(thread, frame);
    if (edge->is_observed)
        tell_tools(entered, thread, frame);
    else if (edge->is_tail && (uintptr_t)frame % TAIL_CHECK_BYTES == 0)
        calls_trim_tail_calls(thread, NULL);
}

void calls_hand_over(struct thread *thread, uint32_t caller)
{
    struct frame *frame = thread->top;
    struct tally *adopted =
        context_child(thread, tally_of(&thread->contexts, caller), call_key(edge_of(frame)));
    /* A folded call has the earlier one's children, so only an unfolded one can have this. */
    if (nodes[node_of(frame)].context != node_of(frame))
        return;
    close_frame(thread, frame);
    frame->tally->amounts[COLUMN_CALLS]--;
    adopted->amounts[COLUMN_CALLS]++;
    frame->tally = context_child(thread, frame->tally, key_of(KEY_HANDOVER, adopted->node));
    open_frame(thread, frame);
}

void calls_count_and_enter(struct thread *thread, struct edge *edge)
{
    add_to_counter(thread, edge_calls_counter(edge), 1);
    calls_enter(thread, edge);
}

struct edge *calls_leave(struct thread *thread)
{
    struct edge *edge = edge_of(thread->top);
    if (edge->is_observed)
        tell_tools(leaving, thread, thread->top);
    close_frame(thread, thread->top--);
    return edge;
}

void calls_pause(struct thread *thread)
{
    tell_tools(pausing, thread);
    ++*thread->owed;
    thread->owed = &thread->nothing_owed;
    for (struct frame *frame = thread->top; frame >= thread->frames; frame--) {
        close_frame(thread, frame);
        frame->paused_node = frame->tally->node;
        frame->tally = NULL;
    }
}

void calls_resume(struct thread *thread)
{
    tell_tools(resuming, thread);
    for (struct frame *frame = thread->frames; frame <= thread->top; frame++) {
        frame->tally = tally_of(&thread->contexts, node_of(frame));
        /* Pausing has counted the call, and leaving will again. */
        frame->tally->amounts[COLUMN_CALLS] -= frame > thread->frames;
        open_frame(thread, frame);
    }
}

/* The frame from which the calls up to `frame` have come round to the same node, or NULL. */
static struct frame *start_of_round(struct frame *first, struct frame *last,
                                    const struct frame *frame)
{
    for (; last >= first && !edge_of(last)->is_observed; last--) {
        if (last->tally == frame->tally)
            return last;
    }
    return NULL;
}

void calls_trim_tail_calls(struct thread *thread, void *unused)
{
    (void)unused;
    struct frame *first = thread->top;
    while (first[-1].stack_pointer == first->stack_pointer)
        first--;
    struct frame *kept = first;
    for (struct frame *frame = first + 1; frame <= thread->top; frame++) {
        const struct frame *start = start_of_round(first, kept, frame);
        *++kept = *frame;
        kept->marks &= ~FRAME_IS_MIRRORED;
        while (start && kept > start)
            close_frame(thread, kept--);
    }
    thread->top = kept;
}
