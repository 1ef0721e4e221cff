/* The records of the exact engine. docs/format/counts.md is the specification.
 *
 * The engine counts little and the reader derives the rest. A block is a run of instructions, a
 * counter says what one of its increments means, and RECORD_COUNTS adds to counters. */
#pragma once

#include "recording/records.h"

/* An empty file of this name and an errno says that some process could not write its counts. */
#define WRITE_FAILURE_PREFIX "write-failure-"

enum count_record {
    RECORD_BLOCKS = RECORD_FAMILY_COUNTS,
    RECORD_COUNTERS = RECORD_FAMILY_COUNTS + 1,
    RECORD_COUNTS = RECORD_FAMILY_COUNTS + 2,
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
};

/* How the last instruction of a path reached the path's target: a set of these. */
enum transfer {
    TRANSFER_JUMP = 1,
    TRANSFER_CALL = 2,
    TRANSFER_THROUGH_STUB = 4, /* The block's PLT stub ran too. */
};
