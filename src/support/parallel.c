#include "support/parallel.h"

#include <sched.h>

enum {
    THREAD_LIMIT = 16
};

struct shared_work {
    GPtrArray *items;
    GFunc work;
    void *context;
    int next;
};

static void *take_items(void *data)
{
    struct shared_work *shared = data;
    for (unsigned item; (item = (unsigned)g_atomic_int_add(&shared->next, 1)) < shared->items->len;)
        shared->work(shared->items->pdata[item], shared->context);
    return NULL;
}

void parallel_for_each(GPtrArray *items, GFunc work, void *context)
{
    cpu_set_t allowed;
    unsigned wanted = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                          ? MIN((unsigned)CPU_COUNT(&allowed), THREAD_LIMIT)
                          : 1;
    struct shared_work shared = {items, work, context, 0};
    GThread *helpers[THREAD_LIMIT];
    unsigned started = 0;
    /* Where a limit on processes refuses a thread, the others do its share. */
    while (started + 1 < MIN(wanted, items->len) &&
           (helpers[started] = g_thread_try_new(NULL, take_items, &shared, NULL)))
        started++;
    take_items(&shared);
    while (started > 0)
        g_thread_join(helpers[--started]);
}
