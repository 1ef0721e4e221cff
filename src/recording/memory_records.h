/* The records about memory. docs/internals/format/memory.md is the specification. */
#pragma once

#include "recording/records.h"

enum memory_record {
    RECORD_FOOTPRINT = RECORD_FAMILY_MEMORY,
    RECORD_HEAP = RECORD_FAMILY_MEMORY + 1,
    RECORD_HEAP_STACKS = RECORD_FAMILY_MEMORY + 2,
};

/* The amounts in a row of RECORD_HEAP_STACKS, in order. */
enum heap_amount {
    HEAP_PEAK,
    HEAP_ALLOCATED,
    HEAP_ALLOCATIONS,
    HEAP_TEMPORARIES,
    HEAP_UNFREED,
    HEAP_UNTOUCHED,     /* Of HEAP_PEAK. */
    HEAP_PEAK_VARIANCE, /* In squared bytes. */
    HEAP_UNFREED_VARIANCE,
    HEAP_ALLOCATIONS_VARIANCE,
    HEAP_AMOUNT_COUNT,
};
