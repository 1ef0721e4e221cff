#include "support/parallel.h"

#include <sched.h>

enum {
    THREAD_LIMIT = 16
};

struct parallel_work {
    GPtrArray *items;
    GFunc work;
    void *context;
    int next;
    unsigned helper_count;
    GThread *helpers[THREAD_LIMIT];
};

static void *take_items(void *data)
{
    struct parallel_work *shared = data;
    for (unsigned item; (item = (unsigned)g_atomic_int_add(&shared->next, 1)) < shared->items->len;)
        shared->work(shared->items->pdata[item], shared->context);
    return NULL;
}

static struct parallel_work *start(GPtrArray *items, GFunc work, void *context,
                                   unsigned most_helpers)
{
    cpu_set_t allowed;
    unsigned processors = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                              ? MIN((unsigned)CPU_COUNT(&allowed), THREAD_LIMIT)
                              : 1;
    struct parallel_work *shared = g_new(struct parallel_work, 1);
    *shared = (struct parallel_work){g_ptr_array_ref(items), work, .context = context};
    /* Where a limit on processes refuses a thread, the others do its share. */
    for (GThread *helper; shared->helper_count < MIN(processors - 1, most_helpers) &&
                          (helper = g_thread_try_new(NULL, take_items, shared, NULL));)
        shared->helpers[shared->helper_count++] = helper;
    return shared;
}

void parallel_for_each(GPtrArray *items, GFunc work, void *context)
{
    parallel_finish(start(items, work, context, MAX(items->len, 1) - 1));
}

struct parallel_work *parallel_start(GPtrArray *items, GFunc work, void *context)
{
    return start(items, work, context, items->len);
}

struct parallel_work *parallel_start_one(void *item, GFunc work, void *context)
{
    g_autoptr(GPtrArray) items = g_ptr_array_new();
    g_ptr_array_add(items, item);
    return parallel_start(items, work, context);
}

void parallel_finish(struct parallel_work *shared)
{
    take_items(shared);
    while (shared->helper_count > 0)
        g_thread_join(shared->helpers[--shared->helper_count]);
    g_ptr_array_unref(shared->items);
    g_free(shared);
}
