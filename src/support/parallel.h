/* Spreads independent pieces of work over the processors that this process may use. */
#pragma once

#include <glib.h>

/* Calls `work(item, context)` for each item, starting them in order, and waits for all. */
void parallel_for_each(GPtrArray *items, GFunc work, void *context);

/* The same in the background, while the caller does something else. */
struct parallel_work *parallel_start(GPtrArray *items, GFunc work, void *context);
struct parallel_work *parallel_start_one(void *item, GFunc work, void *context);

/* Does the items that nobody has started, as with one processor, and waits for the rest. */
void parallel_finish(struct parallel_work *shared);
