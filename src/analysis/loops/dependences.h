/* Finds what each pass of a loop needs from the one before, apart from its counters. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct pass;

struct dependences {
    /* Reductions: only the final result is used, so the order can change. */
    uint32_t sums;     /* Or products, of floating-point numbers. */
    uint32_t products; /* Among those. */
    uint32_t extremes;
    uint32_t counts; /* Sums of whole numbers. */
    bool has_scalar_sum;
    uint32_t recurrences; /* All others. */
    bool recurs_through_call;
};

/* The changes must have been found. */
struct dependences find_dependences(const struct pass *pass);
