#include "optional_hooks/memory/operators.h"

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

EACH_NEW(NEW_HOOK)
EACH_DELETE(DELETE_HOOK)

void operators_withdraw_unbacked(void)
{
#define WITHDRAW(name) withdraw_if_unbacked(#name);
    EACH_NEW(WITHDRAW)
    EACH_DELETE(WITHDRAW)
}
