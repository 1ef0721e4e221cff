#include "exact/runtime/lock.h"

#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <time.h>

#include "base/syscall.h"

enum {
    FREE,
    TAKEN,
    CONTENDED
};

void lock_take(struct lock *lock)
{
    unsigned expected = FREE;
    if (atomic_compare_exchange_strong(&lock->state, &expected, TAKEN))
        return;
    while (atomic_exchange(&lock->state, CONTENDED) != FREE)
        wait_while(&lock->state, CONTENDED, FOREVER);
}

void lock_release(struct lock *lock)
{
    if (atomic_exchange(&lock->state, FREE) == CONTENDED)
        wake_all(&lock->state);
}

bool wait_while(atomic_uint *word, unsigned value, unsigned milliseconds)
{
    const struct timespec limit = {milliseconds / 1000, milliseconds % 1000 * 1000000L};
    while (atomic_load(word) == value) {
        if (raw_syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, value,
                        milliseconds == FOREVER ? NULL : &limit) == -ETIMEDOUT)
            return false;
    }
    return true;
}

void wake_all(atomic_uint *word)
{
    raw_syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, INT_MAX);
}
