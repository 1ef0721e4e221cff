/* The locks that this thread holds, and where it took them. This is all that a free lock costs.
 * The place of the release would not do: a function often ends with a jump to the unlocking. */
#pragma once

#include <stdint.h>

enum {
    HELD_LIMIT = 8 /* Of more, the latest are kept. */
};

struct held_locks {
    uint32_t count;
    struct held_lock {
        const void *lock;
        uintptr_t taker; /* The return address of the call that took it. */
    } items[HELD_LIMIT];
};

extern __thread struct held_locks held;

static inline void held_remove(uint32_t index)
{
    for (held.count--; index < held.count && index + 1 < HELD_LIMIT; index++)
        held.items[index] = held.items[index + 1];
}

static inline void held_add(const void *lock, uintptr_t taker)
{
    if (__builtin_expect(held.count >= HELD_LIMIT, 0))
        held_remove(0);
    held.items[held.count++ % HELD_LIMIT] = (struct held_lock){lock, taker};
}

/* Returns where the lock was taken, or 0 if that is not known. */
static inline uintptr_t held_drop(const void *lock)
{
    for (uint32_t index = held.count; index-- > 0;) {
        struct held_lock item = held.items[index % HELD_LIMIT];
        if (item.lock == lock) {
            held_remove(index);
            return item.taker;
        }
    }
    return 0;
}
