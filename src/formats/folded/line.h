/* A line of folded stacks: frames from the outermost on, divided by semicolons, then a count. */
#pragma once

#include "base/bytes.h"

enum {
    PARTS_OF_A_COUNT = 1000000
};

struct folded_count {
    uint64_t whole;
    uint64_t millionths;
};

/* Without blanks at its ends, or a byte order mark. Empty for a comment. */
struct byte_span folded_trim(struct byte_span line);

/* Takes the last word off a trimmed line, if it is a count. */
bool folded_take_count(struct byte_span *line, struct folded_count *count);
