#include "sampler/threads/perf_event.h"

#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/mman.h>

#include "sampler/kernel.h"
#include "sampler/process/descriptors.h"
#include "sampler/stacks/memory.h"

enum {
    HEADER_SIZE = SMALLEST_PAGE,
    RING_SIZE = SMALLEST_PAGE,
};

struct perf_request {
    struct perf_event_attr event;
    struct f_owner_ex owner;
    size_t size;
    long result;
};

static void open_and_map(void *argument)
{
    struct perf_request *request = argument;
    long descriptor =
        raw_syscall(SYS_perf_event_open, &request->event, request->owner.pid, -1, -1, 0);
    long result = descriptor;
    if (result >= 0)
        result = raw_syscall(SYS_fcntl, descriptor, F_SETSIG, SAMPLE_SIGNAL);
    if (result == 0)
        result = raw_syscall(SYS_fcntl, descriptor, F_SETOWN_EX, &request->owner);
    if (result == 0)
        result = raw_syscall(SYS_fcntl, descriptor, F_SETFL, O_ASYNC);
    if (result == 0)
        result = raw_syscall(SYS_mmap, 0, request->size, PROT_READ, MAP_SHARED, descriptor, 0);
    if (descriptor >= 0)
        raw_syscall(SYS_close, descriptor);
    request->result = result;
}

static size_t mapping_size(bool has_ring)
{
    return HEADER_SIZE + (has_ring ? RING_SIZE : 0);
}

bool perf_event_start(struct perf_event *event, uint32_t type, uint64_t config, uint64_t period,
                      bool has_ring)
{
    struct perf_request request = {.event = {.size = PERF_ATTR_SIZE_VER0,
                                             .type = type,
                                             .config = config,
                                             .sample_period = period,
                                             .pinned = 1,
                                             .exclude_kernel = 1,
                                             .exclude_hv = 1},
                                   .owner = {F_OWNER_TID, (int)raw_syscall(SYS_gettid)},
                                   .size = mapping_size(has_ring)};
    with_private_descriptors(open_and_map, &request);
    if (syscall_failed(request.result))
        return false;
    *event = (struct perf_event){.mapping = (void *)request.result, .has_ring = has_ring};
    return true;
}

void perf_event_stop(struct perf_event *event)
{
    struct perf_event stopped = *event;
    *event = (struct perf_event){0};
    if (stopped.mapping)
        raw_syscall(SYS_munmap, stopped.mapping, mapping_size(stopped.has_ring));
}

/* Signals merge, so overflows are counted from the ring, where each leaves a bare header. */
uint64_t perf_event_take_overflows(struct perf_event *event)
{
    if (!event->has_ring)
        return 0;
    const char *ring = (const char *)event->mapping + HEADER_SIZE;
    uint64_t head = __atomic_load_n(&event->mapping->data_head, __ATOMIC_ACQUIRE);
    uint64_t position = event->position;
    event->position = head;
    if (head - position > RING_SIZE)
        return (head - position) / sizeof(struct perf_event_header);
    uint64_t overflows = 0;
    while (position < head) {
        const struct perf_event_header *header = (const void *)(ring + position % RING_SIZE);
        overflows += header->type == PERF_RECORD_SAMPLE;
        position += header->size ? header->size : sizeof *header;
    }
    return overflows;
}
