/* Spreads independent pieces of work over the processors that this process may use. */
#pragma once

#include <glib.h>

/* Calls `work(item, context)` for each item, starting them in order, and waits for all. */
void parallel_for_each(GPtrArray *items, GFunc work, void *context);
