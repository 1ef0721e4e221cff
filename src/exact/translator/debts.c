#include "exact/translator/debts.h"

#include "exact/counting/calls.h"
#include "exact/translator/code_cache.h"

static const struct debt *newest;

static uint32_t intact_calls_after(const struct debt *debt, struct stack_use use)
{
    bool reaches_return_address =
        debt->innermost && debt->stack_offset + use.highest > debt->innermost->stack_offset;
    return use.is_known && !reaches_return_address ? debt->intact_calls : 0;
}

bool debt_proves_return(const struct debt *debt, struct stack_use use)
{
    const struct open_call *call = debt->innermost;
    for (uint32_t left = intact_calls_after(debt, use);
         left > 0 && call->stack_offset == debt->stack_offset + use.change; left--) {
        if (!call->edge->is_tail)
            return true;
        call = call->outer;
    }
    return false;
}

static void open_call(struct debt *debt, struct edge *edge)
{
    struct open_call *call = code_cache_record(sizeof *call);
    debt->stack_offset -= edge->is_tail ? 0 : RETURN_ADDRESS_SIZE;
    *call =
        (struct open_call){debt->innermost, edge, debt->instructions,
                           debt->innermost ? debt->innermost->depth + 1 : 0, debt->stack_offset};
    debt->innermost = call;

    debt->intact_calls++;
}

static void close_call(struct debt *debt)
{
    for (bool is_tail = true; is_tail; debt->innermost = debt->innermost->outer) {
        is_tail = debt->innermost->edge->is_tail;
        debt->intact_calls -= debt->intact_calls > 0;
    }
    debt->stack_offset += RETURN_ADDRESS_SIZE;
}

const struct debt *debt_after(const struct path *leg, struct stack_use use)
{
    uint32_t costs[EVENT_LIMIT];
    path_costs(leg, costs);
    struct debt *debt = code_cache_record(sizeof *debt);
    if (leg->block->debt)
        *debt = *leg->block->debt;
    debt->older = newest;
    debt->leg = leg;
    debt->block = block_to_come();
    debt->instructions += costs[EVENT_INSTRUCTIONS];
    debt->intact_calls = intact_calls_after(debt, use);
    debt->stack_offset += use.change;
    if (leg->edge)
        open_call(debt, leg->edge);
    else if (leg->exit->kind == EXIT_RETURN)
        close_call(debt);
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
    for (const struct open_call *call = debt->leg->block->debt->innermost; call != debt->innermost;
         call = call->outer) {
        add_to_counter(thread, edge_counters(call->edge),
                       times * (debt->instructions - call->instructions));
    }
}

/* A trace's later legs are newer, so their counts are whole by the time that they are read. */
void debts_settle(struct thread *thread)
{
    /* Most threads of a pool have been asleep since the last time. */
    if (!thread->may_owe)
        return;
    thread->may_owe = false;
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
