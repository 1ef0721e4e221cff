#include "exact/translator/debts.h"

#include "exact/counting/calls.h"
#include "exact/translator/code_cache.h"

static const struct debt *newest;

static const struct open_call *innermost_before(const struct path *leg)
{
    return leg->block->debt ? leg->block->debt->innermost : NULL;
}

static const struct open_call *open_call_after(const struct path *leg, uint32_t instructions)
{
    const struct open_call *innermost = innermost_before(leg);
    if (leg->exit->kind == EXIT_RETURN) {
        while (innermost->edge->is_tail)
            innermost = innermost->outer;
        return innermost->outer;
    }
    if (!leg->edge)
        return innermost;
    struct open_call *call = code_cache_record(sizeof *call);
    *call = (struct open_call){innermost, leg->edge, instructions,
                               innermost ? innermost->depth + 1 : 0};
    return call;
}

const struct debt *debt_after(const struct path *leg)
{
    uint32_t costs[EVENT_LIMIT];
    path_costs(leg, costs);
    struct debt *debt = code_cache_record(sizeof *debt);
    debt->older = newest;
    debt->leg = leg;
    debt->block = block_to_come();
    debt->instructions =
        (leg->block->debt ? leg->block->debt->instructions : 0) + costs[EVENT_INSTRUCTIONS];
    debt->innermost = open_call_after(leg, debt->instructions);
    __atomic_store_n(&newest, debt, __ATOMIC_RELEASE);
    return debt;
}

unsigned debt_open_calls(const struct debt *debt, const struct open_call *calls[OPEN_CALL_LIMIT])
{
    if (!debt || !debt->innermost)
        return 0;
    for (const struct open_call *call = debt->innermost; call; call = call->outer)
        calls[call->depth] = call;
    return debt->innermost->depth + 1;
}

void debt_pay(struct thread *thread, const struct debt *debt)
{
    const struct open_call *calls[OPEN_CALL_LIMIT];
    uint64_t *total = &thread->events[EVENT_INSTRUCTIONS];
    const uint64_t start = *total;
    for (unsigned depth = 0, count = debt_open_calls(debt, calls); depth < count; depth++) {
        *total = start + calls[depth]->instructions;
        calls_enter_at(thread, calls[depth]->edge, thread->open_calls[depth]);
    }
    *total = start + debt->instructions;
}

static void charge_closed_calls(struct thread *thread, const struct debt *debt, uint64_t times)
{
    for (const struct open_call *call = innermost_before(debt->leg); call != debt->innermost;
         call = call->outer) {
        add_to_counter(thread, edge_counters(call->edge),
                       times * (debt->instructions - call->instructions));
    }
}

/* A trace's later legs are newer, so their counts are whole by the time that they are read. */
void debts_settle(struct thread *thread)
{
    for (const struct debt *debt = __atomic_load_n(&newest, __ATOMIC_ACQUIRE); debt;
         debt = debt->older) {
        uint64_t times = thread->counters[debt->leg->counter];
        for (const struct path *path = __atomic_load_n(&debt->block->outgoing, __ATOMIC_ACQUIRE);
             path; path = path->next_outgoing)
            times += thread->counters[path->counter];
        if (times == 0)
            continue;
        thread->counters[debt->leg->counter] = times;
        if (debt->leg->exit->kind == EXIT_RETURN)
            charge_closed_calls(thread, debt, times);
    }
}

void debts_clear(void)
{
    newest = NULL;
}
