#include "cli/record/events.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/perf_event.h>
#include <string.h>
#include <unistd.h>

#include "base/syscall.h"
#include "support/error.h"
#include "support/spelling.h"

#define READ_MISSES(cache)                                                                         \
    ((cache) | PERF_COUNT_HW_CACHE_OP_READ << 8 | PERF_COUNT_HW_CACHE_RESULT_MISS << 16)

struct event {
    const char *name;
    uint32_t type;
    uint64_t config;
    uint64_t per_second; /* In code that has many; this sets the period. */
};

static const struct event events[] = {
    {"cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES, 2500000000},
    {"ref-cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_REF_CPU_CYCLES, 2500000000},
    {"instructions", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, 4000000000},
    {"branches", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS, 500000000},
    {"branch-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES, 10000000},
    {"cache-references", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_REFERENCES, 50000000},
    {"cache-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES, 10000000},
    {"stalled-cycles-frontend", PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_FRONTEND,
     1000000000},
    {"stalled-cycles-backend", PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_BACKEND,
     1000000000},
    {"L1-dcache-load-misses", PERF_TYPE_HW_CACHE, READ_MISSES(PERF_COUNT_HW_CACHE_L1D), 100000000},
    {"L1-icache-load-misses", PERF_TYPE_HW_CACHE, READ_MISSES(PERF_COUNT_HW_CACHE_L1I), 10000000},
    {"LLC-load-misses", PERF_TYPE_HW_CACHE, READ_MISSES(PERF_COUNT_HW_CACHE_LL), 10000000},
    {"dTLB-load-misses", PERF_TYPE_HW_CACHE, READ_MISSES(PERF_COUNT_HW_CACHE_DTLB), 5000000},
    {"iTLB-load-misses", PERF_TYPE_HW_CACHE, READ_MISSES(PERF_COUNT_HW_CACHE_ITLB), 1000000},
    {"page-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS, 15000},
    {"minor-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MIN, 15000},
    {"major-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MAJ, 1000},
};

/* Returns a descriptor or -errno. */
static int open_event(const struct event *event)
{
    struct perf_event_attr attributes = {.size = PERF_ATTR_SIZE_VER0,
                                         .type = event->type,
                                         .config = event->config,
                                         .sample_period = event->per_second,
                                         .disabled = 1,
                                         .exclude_kernel = 1,
                                         .exclude_hv = 1};
    return (int)raw_syscall(SYS_perf_event_open, &attributes, 0, -1, -1, 0);
}

/* Returns 0 or -errno. */
static int try_event(const struct event *event)
{
    int descriptor = open_event(event);
    return descriptor < 0 ? descriptor : close(descriptor);
}

void events_warm_up(void)
{
    int descriptor =
        open_event(&(struct event){"", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK, 0});
    if (descriptor >= 0)
        fcntl(descriptor, F_SETFD, FD_CLOEXEC);
}

char *list_usable_events(void)
{
    GString *list = g_string_new(NULL);
    for (size_t index = 0; index < G_N_ELEMENTS(events); index++) {
        if (try_event(&events[index]) == 0)
            g_string_append_printf(list, "%s%s", list->len ? ", " : "", events[index].name);
    }
    return g_string_free(g_string_append(list, list->len ? "" : "none"), false);
}

static bool find_event(const char *name, struct event *event, GError **error)
{
    struct spelling spelling = {.typed = name};
    for (size_t index = 0; index < G_N_ELEMENTS(events); index++) {
        *event = events[index];
        if (strcmp(event->name, name) == 0)
            return true;
        spelling_consider(&spelling, event->name);
    }
    *event = (struct event){name, PERF_TYPE_RAW, 0, 100000000};
    if (name[0] == 'r' &&
        g_ascii_string_to_unsigned(name + 1, 16, 0, UINT64_MAX, &event->config, NULL))
        return true;
    if (spelling.nearest)
        return fail(error, "there is no event called %s.\nDid you mean %s?", name,
                    spelling.nearest);
    g_autofree char *usable = list_usable_events();
    return fail(error, "there is no event called %s.\nThis machine has: %s.", name, usable);
}

static bool check_event(const struct event *event, GError **error)
{
    int status = try_event(event);
    if (status == 0)
        return true;
    if (status == -EACCES || status == -EPERM || status == -ENOSYS)
        return fail(error,
                    "cannot sample %s: perf events are denied here (%s).\n"
                    "Ask for kernel.perf_event_paranoid to be 2 or less, or leave out --event.",
                    event->name, g_strerror(-status));
    g_autofree char *usable = list_usable_events();
    return fail(error,
                "cannot sample %s: this machine has no counter for it, as is usual in a virtual "
                "machine.\nIt has: %s. To simulate caches or branches, use --cache or --branches.",
                event->name, usable);
}

char *event_setting(const char *name, uint64_t rate, GError **error)
{
    struct event event;
    if (!find_event(name, &event, error) || !check_event(&event, error))
        return NULL;
    /* Odd, so as not to keep step with arrays and loops. A fault that is retried after each signal
     * must get through, so never 1. */
    uint64_t period = MAX(event.per_second / rate, 2) | 1;
    return g_strdup_printf("%" PRIu32 ",%" PRIu64 ",%" PRIu64 ",%s", event.type, event.config,
                           period, name);
}
