/* Leaves samples out where they are dear, so that even very deep stacks at the top rate take no
 * more than a tenth of a thread's time. Safe at signal time. */
#pragma once

#include <stdint.h>

struct sample_budget {
    uint64_t stride; /* One point in so many is taken. */
    uint64_t unpaid_cost;
};

/* The thread has run for `time`. */
void budget_earn(struct sample_budget *budget, uint64_t time);

/* A sample took `cost`, of a `period` between two points. */
void budget_spend(struct sample_budget *budget, uint64_t cost, uint64_t period);
