/* C++'s operators new and delete, by their symbols. The usual ones call malloc and free, but those
 * of tcmalloc and jemalloc do not. Each takes up to two more words, which are passed on unseen. */
#include "optional_hooks/memory/heap.h"

typedef void *operator_new(size_t size, uintptr_t second, uintptr_t third);

/* The operator may throw, so the thread must not be marked as inside meanwhile. A `new_caller`
 * that is left behind goes to the malloc of the exception. */
static inline void *call_new(operator_new *real, uintptr_t caller, size_t size, uintptr_t second,
                             uintptr_t third)
{
    struct heap_thread *thread = &heap_thread;
    if (thread->is_inside || thread->new_caller || program_has_malloc)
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

#define NEW_HOOK(name)                                                                             \
    INTERPOSE operator_new name;                                                                   \
    void *name(size_t size, uintptr_t second, uintptr_t third)                                     \
    {                                                                                              \
        return call_new(NEXT(name), CALLER, size, second, third);                                  \
    }

#define DELETE_HOOK(name)                                                                          \
    INTERPOSE void name(void *block, uintptr_t second, uintptr_t third);                           \
    void name(void *block, uintptr_t second, uintptr_t third)                                      \
    {                                                                                              \
        heap_note_release(block);                                                                  \
        NEXT(name)(block, second, third);                                                          \
    }

/* For objects and for arrays. */
#define NEW_HOOKS(parameters) NEW_HOOK(_Znwm##parameters) NEW_HOOK(_Znam##parameters)
#define DELETE_HOOKS(parameters) DELETE_HOOK(_ZdlPv##parameters) DELETE_HOOK(_ZdaPv##parameters)

NEW_HOOKS()
NEW_HOOKS(RKSt9nothrow_t)
NEW_HOOKS(St11align_val_t)
NEW_HOOKS(St11align_val_tRKSt9nothrow_t)

DELETE_HOOKS()
DELETE_HOOKS(m)
DELETE_HOOKS(RKSt9nothrow_t)
DELETE_HOOKS(St11align_val_t)
DELETE_HOOKS(mSt11align_val_t)
DELETE_HOOKS(St11align_val_tRKSt9nothrow_t)
