/* Recognises a call from its end. The encodings are the same in 32-bit and 64-bit code. */
#pragma once

#include "base/bytes.h"

enum {
    CALL_SIZE_LIMIT = 6
};

struct ending_call {
    bool is_call;
    uint64_t target; /* 0 if it is indirect. */
};

/* `code` holds the CALL_SIZE_LIMIT bytes before `address`. */
static inline struct ending_call call_ending_at(const uint8_t *code, uint64_t address)
{
    enum {
        DIRECT = 0xe8,
        GROUP_FIVE = 0xff,
        OPERATION_MASK = 0x38,
        OPERATION_CALL = 0x10,
    };
    const uint8_t *end = code + CALL_SIZE_LIMIT;
    if (end[-5] == DIRECT) {
        struct byte_reader distance = bytes_reader(end - 4, 4);
        return (struct ending_call){true, address + (uint64_t)(int32_t)bytes_fixed(&distance, 4)};
    }
    /* Through a register, or through memory at an offset of one or four bytes. */
    static const int sizes[] = {2, 3, 6};
    for (size_t index = 0; index < sizeof sizes / sizeof *sizes; index++) {
        const uint8_t *start = end - sizes[index];
        if (start[0] == GROUP_FIVE && (start[1] & OPERATION_MASK) == OPERATION_CALL)
            return (struct ending_call){true, 0};
    }
    return (struct ending_call){0};
}
