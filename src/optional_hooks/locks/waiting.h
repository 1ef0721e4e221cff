/* Times the waits for busy locks. These keep errno, and take no lock themselves. */
#pragma once

#include "optional_hooks/locks/held.h"
#include "optional_hooks/locks/queues.h"
#include "recording/lock_records.h"

/* NULL if the wait is not recorded. `caller` is the hook's return address. */
struct waiter *wait_begin(const void *lock, enum lock_access access, uintptr_t caller);
void wait_end(struct waiter *waiter);

void note_contended_release(const void *lock, uintptr_t taker, uintptr_t caller);
