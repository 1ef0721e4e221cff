/* The records of the exact engine. docs/internals/format/counts.md is the specification.
 *
 * The engine counts little and the reader derives the rest. A block is a run of instructions, a
 * counter says what one of its increments means, and RECORD_COUNTS adds to counters. */
#pragma once

#include <stdbool.h>

#include "recording/records.h"

/* An empty file of this name and an errno says that some process could not write its counts. */
#define WRITE_FAILURE_PREFIX "write-failure-"

enum count_record {
    RECORD_BLOCKS = RECORD_FAMILY_COUNTS,
    RECORD_COUNTERS = RECORD_FAMILY_COUNTS + 1,
    RECORD_COUNTS = RECORD_FAMILY_COUNTS + 2,
    RECORD_CONTEXTS = RECORD_FAMILY_COUNTS + 3,
    RECORD_FIRST_COSTS = RECORD_FAMILY_COUNTS + 4,
    RECORD_CONTEXT_COSTS = RECORD_FAMILY_COUNTS + 5,
    RECORD_MERGED_COSTS = RECORD_FAMILY_COUNTS + 6,
    /* Only the dump writer gets these, so they are in no stored profile: a thread, 0, and amounts
     * of counters within one context. An id is the context's, shifted, plus the counter's. */
    RECORD_SHARES = RECORD_FAMILY_COUNTS + 7,
    RECORD_STATIC_OWNER = RECORD_FAMILY_COUNTS + 12,
    RECORD_HEAP_OWNER = RECORD_FAMILY_COUNTS + 13,
    RECORD_OWNER_COUNTS = RECORD_FAMILY_COUNTS + 14,
    RECORD_CEILINGS = RECORD_FAMILY_COUNTS + 15, /* Alone in its file, without an image. */
};

enum {
    COUNTER_ID_BITS = 40
};

/* The owners of addresses that need no record. */
enum {
    OWNER_UNKNOWN,
    OWNER_STACK,
    OWNER_ALLOCATOR, /* Heap that is not handed out. */
};

/* These have one layout, two numbers and then rows of an id and an amount, and can be summed. */
static inline bool record_has_amounts(uint64_t type)
{
    return type == RECORD_COUNTS || type == RECORD_CONTEXT_COSTS || type == RECORD_MERGED_COSTS ||
           type == RECORD_SHARES || type == RECORD_OWNER_COUNTS;
}

/* What is counted in each calling context. */
enum context_column {
    COLUMN_CALLS = 0,
    COLUMN_SCALAR_FLOPS = 1,
    COLUMN_VECTOR_FLOPS = 2,
    COLUMN_EVENTS = 3, /* And on, one for each event. */
};

/* One byte describes each instruction of a block. */
enum {
    SHAPE_LENGTH = 0x0f,
    SHAPE_CONDITIONAL = 0x10,
    BLOCK_LENGTH_LIMIT = 255,
};

/* The first metric of every image counts instructions. */
enum {
    EVENT_INSTRUCTIONS = 0,
    EVENT_LIMIT = 24,
};

enum counter_kind {
    COUNTER_PATH = 0,      /* A block ran from its start through so many instructions. */
    COUNTER_INCLUSIVE = 1, /* An event during a call from a site to a target. */
    COUNTER_CALLS = 2,     /* A call that no path stands for. */
    COUNTER_SELF = 3,      /* An event at an instruction. */
    COUNTER_REPEATS = 4,   /* A further execution of a string instruction. */
    COUNTER_MASKED = 5,    /* An operation that an instruction's mask left out. */
};

/* How the last instruction of a path reached the path's target: a set of these. */
enum transfer {
    TRANSFER_JUMP = 1,
    TRANSFER_CALL = 2,
    TRANSFER_THROUGH_STUB = 4, /* The block's PLT stub ran too. */
};
