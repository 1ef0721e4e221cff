/* Cachegrind's branch predictors. A zeroed struct is their first state.
 *
 * A conditional branch has a two-bit saturating counter, chosen by the low bits of its address and
 * the last outcomes of all branches, and is predicted taken from 2 up. An indirect branch is
 * predicted to go where the last one with the same low address bits went. Returns never miss. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    HISTORY_LENGTH = 7,
    HISTORIES = 1 << HISTORY_LENGTH,
    BRANCH_ROWS = 128,
    TARGET_ROWS = 512,
    PREDICTS_TAKEN = 2,
    SATURATED = 3,
};

struct predictor {
    uint8_t counters[BRANCH_ROWS][HISTORIES];
    uint64_t targets[TARGET_ROWS];
    uint64_t history;
};

static inline bool conditional_is_mispredicted(struct predictor *predictor, uint64_t address,
                                               bool is_taken)
{
    uint8_t *counter = &predictor->counters[address % BRANCH_ROWS][predictor->history];
    bool was_predicted_taken = *counter >= PREDICTS_TAKEN;
    if (*counter != (is_taken ? SATURATED : 0))
        *counter += is_taken ? 1 : -1;
    predictor->history = (predictor->history * 2 + is_taken) % HISTORIES;
    return was_predicted_taken != is_taken;
}

static inline bool indirect_is_mispredicted(struct predictor *predictor, uint64_t address,
                                            uint64_t target)
{
    uint64_t predicted = predictor->targets[address % TARGET_ROWS];
    predictor->targets[address % TARGET_ROWS] = target;
    return predicted != target;
}
