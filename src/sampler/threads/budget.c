#include "sampler/threads/budget.h"

#include "sampler/bounds.h"
#include "sampler/kernel.h"

enum {
    TIME_PER_COST = 10
};

/* What dear samples may cost the process before any is left out: its first have rules to work out,
 * and a short run needs all that it can get. */
static int64_t allowance = 250 * MILLISECOND;

void budget_earn(struct sample_budget *budget, uint64_t time)
{
    budget->unpaid_cost -= least(budget->unpaid_cost, time / TIME_PER_COST);
}

void budget_spend(struct sample_budget *budget, uint64_t cost, uint64_t period)
{
    if (cost > period / TIME_PER_COST && __atomic_sub_fetch(&allowance, cost, __ATOMIC_RELAXED) < 0)
        budget->unpaid_cost += cost;
    budget->stride = 1 + TIME_PER_COST * budget->unpaid_cost / period;
}
