/* Each hook tries the lock first, and times the real call only if the lock is busy. */
#include <errno.h>
#include <pthread.h>

#include "optional_hooks/hooks.h"
#include "optional_hooks/locks/waiting.h"

__thread struct held_locks held;

static inline int note_taking(int status, const void *lock, uintptr_t caller)
{
    /* A robust mutex whose owner has died is taken too. */
    if (status == 0 || status == EOWNERDEAD)
        held_add(lock, caller);
    return status;
}

static inline uintptr_t note_release(const void *lock, uintptr_t caller)
{
    uintptr_t taker = held_drop(lock);
    if (__builtin_expect(queue_has_waiters(lock), 0))
        note_contended_release(lock, taker, caller);
    return taker;
}

/* The real call may refuse any other deadline, even for a free lock. */
static bool is_plain(clockid_t clock, const struct timespec *deadline)
{
    __asm__("" : "+r"(deadline)); /* The C library takes NULL, whatever its header says. */
    return (clock == CLOCK_REALTIME || clock == CLOCK_MONOTONIC) && deadline &&
           (unsigned long)deadline->tv_nsec < 1000000000;
}

/* The real call also reports whatever else made the try fail. */
#define TAKE(attempt, access, take, ...)                                                           \
    int status = (attempt);                                                                        \
    if (__builtin_expect(status != 0 && status != EOWNERDEAD, 0)) {                                \
        struct waiter *waiter = status == EBUSY ? wait_begin(lock, access, CALLER) : NULL;         \
        status = NEXT(take)(__VA_ARGS__);                                                          \
        if (waiter)                                                                                \
            wait_end(waiter);                                                                      \
    }                                                                                              \
    return note_taking(status, lock, CALLER)

/* NOLINTBEGIN(bugprone-macro-parentheses): `type` is one. */
#define DEFINE_HOOKS(type, prefix, kind, access)                                                   \
    INTERPOSE int prefix##try##kind(type *lock)                                                    \
    {                                                                                              \
        return note_taking(NEXT(prefix##try##kind)(lock), lock, CALLER);                           \
    }                                                                                              \
    INTERPOSE int prefix##kind(type *lock)                                                         \
    {                                                                                              \
        TAKE(NEXT(prefix##try##kind)(lock), access, prefix##kind, lock);                           \
    }                                                                                              \
    INTERPOSE int prefix##timed##kind(type *lock, const struct timespec *deadline)                 \
    {                                                                                              \
        TAKE(is_plain(CLOCK_REALTIME, deadline) ? NEXT(prefix##try##kind)(lock) : EINVAL, access,  \
             prefix##timed##kind, lock, deadline);                                                 \
    }                                                                                              \
    INTERPOSE int prefix##clock##kind(type *lock, clockid_t clock,                                 \
                                      const struct timespec *deadline)                             \
    {                                                                                              \
        TAKE(is_plain(clock, deadline) ? NEXT(prefix##try##kind)(lock) : EINVAL, access,           \
             prefix##clock##kind, lock, clock, deadline);                                          \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

DEFINE_HOOKS(pthread_mutex_t, pthread_mutex_, lock, LOCK_MUTEX)
DEFINE_HOOKS(pthread_rwlock_t, pthread_rwlock_, rdlock, LOCK_READ)
DEFINE_HOOKS(pthread_rwlock_t, pthread_rwlock_, wrlock, LOCK_WRITE)

INTERPOSE int pthread_mutex_unlock(pthread_mutex_t *lock)
{
    note_release(lock, CALLER);
    return NEXT(pthread_mutex_unlock)(lock);
}

INTERPOSE int pthread_rwlock_unlock(pthread_rwlock_t *lock)
{
    note_release(lock, CALLER);
    return NEXT(pthread_rwlock_unlock)(lock);
}

/* Waiting for a condition releases the mutex and takes it again, past the hooks above. */
static void note_pause(pthread_mutex_t *lock, uintptr_t caller)
{
    held_add(lock, note_release(lock, caller));
}

INTERPOSE int pthread_cond_wait(pthread_cond_t *condition, pthread_mutex_t *lock)
{
    note_pause(lock, CALLER);
    return NEXT(pthread_cond_wait)(condition, lock);
}

INTERPOSE int pthread_cond_timedwait(pthread_cond_t *condition, pthread_mutex_t *lock,
                                     const struct timespec *deadline)
{
    note_pause(lock, CALLER);
    return NEXT(pthread_cond_timedwait)(condition, lock, deadline);
}

INTERPOSE int pthread_cond_clockwait(pthread_cond_t *condition, pthread_mutex_t *lock,
                                     clockid_t clock, const struct timespec *deadline)
{
    note_pause(lock, CALLER);
    return NEXT(pthread_cond_clockwait)(condition, lock, clock, deadline);
}
