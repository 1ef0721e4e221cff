/* C++'s operators new and delete, by their symbols. The usual ones call malloc and free, but those
 * of tcmalloc and jemalloc do not. Each takes up to two more words, which are passed on unseen. */
#pragma once

#include "optional_hooks/memory/heap.h"

// clang-format off
#define EACH_NEW(X) EACH_NEW_NAMED(X, _Znwm) EACH_NEW_NAMED(X, _Znam)
#define EACH_NEW_NAMED(X, stem) \
    X(stem) X(stem##RKSt9nothrow_t) X(stem##St11align_val_t) X(stem##St11align_val_tRKSt9nothrow_t)
#define EACH_DELETE(X) EACH_DELETE_NAMED(X, _ZdlPv) EACH_DELETE_NAMED(X, _ZdaPv)
#define EACH_DELETE_NAMED(X, stem) EACH_NEW_NAMED(X, stem) X(stem##m) X(stem##mSt11align_val_t)
// clang-format on

typedef void *operator_new(size_t size, uintptr_t second, uintptr_t third);

/* The operator may throw, so the thread must not be marked as inside meanwhile. A `new_caller`
 * that is left behind goes to the malloc of the exception. */
static inline void *call_new(operator_new *real, uintptr_t caller, size_t size, uintptr_t second,
                             uintptr_t third)
{
    struct heap_thread *thread = &heap_thread;
    if (thread->is_inside || thread->new_caller || bypasses_malloc)
        return real(size, second, third);
    thread->new_caller = caller;
    void *block = real(size, second, third);
    if (thread->new_caller) {
        thread->new_caller = 0;
        thread->is_inside = true;
        heap_note_allocation(block, size, caller);
        thread->is_inside = false;
    }
    return block;
}

/* At the start. */
void operators_withdraw_unbacked(void);
