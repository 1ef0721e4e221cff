#include "exact/translator/deferred_counts.h"

#include "exact/counting/calls.h"
#include "exact/translator/code_cache.h"

static const struct deferred_counts *newest;

static uint32_t intact_calls_after(const struct deferred_counts *deferred, struct stack_use use)
{
    bool reaches_return_address = deferred->innermost && deferred->stack_offset + use.highest >
                                                             deferred->innermost->stack_offset;
    return use.is_known && !reaches_return_address ? deferred->intact_calls : 0;
}

bool deferred_proves_return(const struct deferred_counts *deferred, struct stack_use use)
{
    const struct open_call *call = deferred->innermost;
    for (uint32_t left = intact_calls_after(deferred, use);
         left > 0 && call->stack_offset == deferred->stack_offset + use.change; left--) {
        if (!call->edge->is_tail)
            return true;
        call = call->outer;
    }
    return false;
}

static void open_call(struct deferred_counts *deferred, struct edge *edge)
{
    struct open_call *call = code_cache_record(sizeof *call);
    deferred->stack_offset -= edge->is_tail ? 0 : RETURN_ADDRESS_SIZE;
    *call = (struct open_call){deferred->innermost, edge, deferred->costs,
                               deferred->innermost ? deferred->innermost->depth + 1 : 0,
                               deferred->stack_offset};
    deferred->innermost = call;

    deferred->intact_calls++;
}

static void close_call(struct deferred_counts *deferred)
{
    for (bool is_tail = true; is_tail; deferred->innermost = deferred->innermost->outer) {
        is_tail = deferred->innermost->edge->is_tail;
        deferred->intact_calls -= deferred->intact_calls > 0;
    }
    deferred->stack_offset += RETURN_ADDRESS_SIZE;
}

void path_costs_with_trace(const struct path *path, uint32_t costs[EVENT_LIMIT])
{
    path_costs(path, costs);
    for (unsigned event = 0; path->block->deferred && event < event_count; event++)
        costs[event] += path->block->deferred->costs[event];
}

static bool is_replay_step(const struct deferred_counts *deferred)
{
    return deferred->trace_edge->edge || deferred->trace_edge->exit->kind == EXIT_RETURN ||
           deferred->splits_lines;
}

const struct deferred_counts *deferred_after(const struct path *trace_edge, struct stack_use use)
{
    uint32_t costs[EVENT_LIMIT];
    path_costs_with_trace(trace_edge, costs);
    struct deferred_counts *deferred =
        code_cache_record(sizeof *deferred + event_count * sizeof *costs);
    const struct deferred_counts *before = trace_edge->block->deferred;
    if (before)
        *deferred = *before;
    if (before && is_replay_step(before))
        deferred->earlier_step = before;
    deferred->splits_lines = trace_edge->block->module->splits_lines;
    deferred->older = newest;
    deferred->trace_edge = trace_edge;
    deferred->block = block_to_come();
    __builtin_memcpy(deferred->costs, costs, event_count * sizeof *costs);
    deferred->flops = path_flops(trace_edge, deferred->flops);
    deferred->needs_replay |= trace_edge->exit->kind == EXIT_RETURN || deferred->splits_lines;
    deferred->intact_calls = intact_calls_after(deferred, use);
    deferred->stack_offset += use.change;
    if (trace_edge->edge)
        open_call(deferred, trace_edge->edge);
    else if (trace_edge->exit->kind == EXIT_RETURN)
        close_call(deferred);
    __atomic_store_n(&newest, deferred, __ATOMIC_RELEASE);
    return deferred;
}

unsigned deferred_open_calls(const struct deferred_counts *deferred,
                             const struct open_call *calls[OPEN_CALL_LIMIT])
{
    if (!deferred || !deferred->innermost)
        return 0;
    for (const struct open_call *call = deferred->innermost; call; call = call->outer)
        calls[call->depth] = call;
    return deferred->innermost->depth + 1;
}

static void add_costs(struct thread *thread, const uint32_t *costs, const uint32_t *added)
{
    for (unsigned event = 0; event < event_count; event++)
        thread->events[event] += costs[event] - (added ? added[event] : 0);
}

void deferred_apply(struct thread *thread, const struct deferred_counts *deferred)
{
    const struct open_call *calls[OPEN_CALL_LIMIT];
    const uint32_t *added = NULL;
    for (unsigned depth = 0, count = deferred_open_calls(deferred, calls); depth < count; depth++) {
        add_costs(thread, calls[depth]->costs, added);
        added = calls[depth]->costs;
        calls_enter_at(thread, calls[depth]->edge, thread->open_calls[depth]);
    }
    add_costs(thread, deferred->costs, added);
}

/* A trace's later trace edges are newer, so their counts are whole by the time that they are read.
 */
void deferred_settle(struct thread *thread)
{
    /* Most threads of a pool have been asleep since the last time. */
    if (!thread->may_have_deferred)
        return;
    thread->may_have_deferred = false;
    for (const struct deferred_counts *deferred = __atomic_load_n(&newest, __ATOMIC_ACQUIRE);
         deferred; deferred = deferred->older) {
        uint64_t times = thread->counters[deferred->trace_edge->counter];
        for (const struct path *path =
                 __atomic_load_n(&deferred->block->outgoing, __ATOMIC_ACQUIRE);
             path; path = path->next_outgoing)
            times += thread->counters[path->counter];
        if (times != 0)
            thread->counters[deferred->trace_edge->counter] = times;
    }
}

void deferred_clear(void)
{
    newest = NULL;
}
