#include "observer/outside/ring.h"

#include <errno.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/arch/architecture.h"
#include "base/sandbox.h"
#include "base/syscall.h"
#include "perf/arch/registers.h"

enum {
    /* The kernel cuts the copy of the stack to fit, as a record's size has 16 bits. */
    LARGEST_RECORD = 65528,
    SMALLEST_RING = 128 << 10,
    LARGEST_RING = 2 << 20,
    LARGEST_BUDGET = 32 << 20,
    USUAL_ALLOWANCE = 516 << 10, /* kernel.perf_event_mlock_kb, for each processor. */
};

void rings_init(struct rings *rings)
{
    struct rlimit limit = {0}, descriptors = {0};
    getrlimit(RLIMIT_NOFILE, &descriptors);
    getrlimit(RLIMIT_MEMLOCK, &limit);
    size_t allowance = (size_t)sysconf(_SC_NPROCESSORS_ONLN) * USUAL_ALLOWANCE;
    *rings = (struct rings){
        .poll = epoll_create1(EPOLL_CLOEXEC),
        .budget = MIN(MIN(limit.rlim_max, LARGEST_BUDGET) + allowance, (size_t)LARGEST_BUDGET),
        .most = descriptors.rlim_max / 2,
        .open = g_ptr_array_new()};
}

void rings_deinit(struct rings *rings)
{
    close(rings->poll);
    g_ptr_array_unref(rings->open);
}

GPtrArray *rings_with_news(struct rings *rings)
{
    g_autofree struct epoll_event *events = g_new(struct epoll_event, rings->open->len + 1);
    int count = epoll_wait(rings->poll, events, (int)rings->open->len + 1, 0);
    for (int index = 0; index < count; index++)
        ((struct ring *)events[index].data.ptr)->has_hung_up = events[index].events & EPOLLHUP;
    /* An event says only once that it has records, and the wait for it has used that up. */
    GPtrArray *owners = g_ptr_array_new();
    for (unsigned index = 0; index < rings->open->len; index++) {
        const struct ring *ring = rings->open->pdata[index];
        if ((ring->has_hung_up || !ring_is_empty(ring)) &&
            !g_ptr_array_find(owners, ring->owner, NULL))
            g_ptr_array_add(owners, ring->owner);
    }
    return owners;
}

static bool is_fatal(void)
{
    static bool is_known, kills;
    kills = is_known ? kills : sandbox_kills(SYS_perf_event_open);
    is_known = true;
    return kills;
}

/* Returns a descriptor or -errno. */
static int open_event(struct perf_event_attr *event, struct rings *rings,
                      struct ring_request request)
{
    if (is_fatal())
        return -EPERM;
    *event = (struct perf_event_attr){
        .size = PERF_ATTR_SIZE_VER4,
        .type = PERF_TYPE_SOFTWARE,
        .config = PERF_COUNT_SW_TASK_CLOCK,
        .sample_period = request.period,
        .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_REGS_USER |
                       PERF_SAMPLE_STACK_USER,
        .sample_regs_user = PERF_UNWIND_REGISTERS,
        .sample_stack_user = LARGEST_RECORD,
        .disabled = 1,
        .enable_on_exec = request.waits_for_exec,
        .exclude_kernel = rings->excludes_kernel,
        .exclude_hv = 1,
        .mmap = 1,
        .mmap2 = 1,
        .comm = 1,
        .comm_exec = 1,
        .task = 1,
        .sample_id_all = 1,
        .use_clockid = 1,
        .clockid = CLOCK_MONOTONIC,
        /* Each record wakes the reader, which must hear of a new thread at once. */
        .watermark = 1,
        .wakeup_watermark = 1};
    return (int)raw_syscall(SYS_perf_event_open, event, request.tid, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

/* The first threads, which are often the only ones, get the largest. */
static size_t next_size(const struct rings *rings)
{
    size_t size = LARGEST_RING;
    while (size > SMALLEST_RING && size > rings->budget / (4 * ((size_t)rings->open->len + 1)))
        size /= 2;
    return size;
}

size_t ring_capacity(const struct ring *ring, const struct rings *rings)
{
    return (ring_is_open(ring) ? ring->size : next_size(rings)) / LARGEST_RECORD;
}

static bool map_ring(struct ring *ring)
{
    for (ring->size = next_size(ring->rings); ring->size >= SMALLEST_RING; ring->size /= 2) {
        void *mapping = mmap(NULL, PAGE_BYTES + ring->size, PROT_READ | PROT_WRITE, MAP_SHARED,
                             ring->descriptor, 0);
        if (mapping != MAP_FAILED) {
            ring->header = mapping;
            return true;
        }
    }
    return false;
}

static int try_to_open(struct ring *ring, struct rings *rings, struct ring_request request)
{
    *ring = (struct ring){.owner = ring->owner, .rings = rings};
    if (rings->open->len >= rings->most)
        return EMFILE;
    ring->descriptor = open_event(&ring->event, rings, request);
    /* At kernel.perf_event_paranoid 2. */
    if (ring->descriptor == -EACCES && !rings->excludes_kernel && rings->open->len == 0) {
        rings->excludes_kernel = true;
        ring->descriptor = open_event(&ring->event, rings, request);
    }
    if (ring->descriptor < 0)
        return -ring->descriptor;
    if (!map_ring(ring)) {
        close(ring->descriptor);
        return ENOMEM;
    }
    g_ptr_array_add(rings->open, ring);
    epoll_ctl(rings->poll, EPOLL_CTL_ADD, ring->descriptor,
              &(struct epoll_event){.events = EPOLLIN, .data.ptr = ring});
    if (!request.waits_for_exec)
        ioctl(ring->descriptor, PERF_EVENT_IOC_ENABLE, 0);
    return 0;
}

static bool evict(struct rings *rings)
{
    for (unsigned index = 0; index < rings->open->len; index++) {
        struct ring *ring = rings->open->pdata[index];
        if (ring->is_idle && ring_is_empty(ring)) {
            ring_close(ring);
            return true;
        }
    }
    return false;
}

int ring_open(struct ring *ring, struct rings *rings, struct ring_request request)
{
    int cause = try_to_open(ring, rings, request);
    bool is_crowded = cause == ENOMEM || cause == EMFILE;
    return is_crowded && request.may_evict && evict(rings) ? try_to_open(ring, rings, request)
                                                           : cause;
}

void ring_close(struct ring *ring)
{
    if (!ring_is_open(ring))
        return;
    g_ptr_array_remove_fast(ring->rings->open, ring);
    /* A child that sonde has forked may still hold the descriptor. */
    epoll_ctl(ring->rings->poll, EPOLL_CTL_DEL, ring->descriptor, NULL);
    munmap(ring->header, PAGE_BYTES + ring->size);
    close(ring->descriptor);
    ring->header = NULL;
}

uint64_t ring_head(const struct ring *ring)
{
    return ring_is_open(ring) ? __atomic_load_n(&ring->header->data_head, __ATOMIC_ACQUIRE) : 0;
}

bool ring_is_before(const struct ring *ring, uint64_t head)
{
    return ring_is_open(ring) && ring->header->data_tail < head;
}

bool ring_is_empty(const struct ring *ring)
{
    return !ring_is_before(ring, ring_head(ring));
}

static void copy_out(const struct ring *ring, void *bytes, size_t size)
{
    const char *data = (const char *)ring->header + PAGE_BYTES;
    size_t offset = ring->header->data_tail % ring->size;
    size_t first = MIN(size, ring->size - offset);
    memcpy(bytes, data + offset, first);
    memcpy((char *)bytes + first, data, size - first);
}

void *ring_take(struct ring *ring, struct perf_record *record)
{
    if (ring_is_empty(ring))
        return NULL;
    struct perf_event_header header;
    copy_out(ring, &header, sizeof header);
    uint8_t *bytes = g_malloc(header.size);
    copy_out(ring, bytes, header.size);
    uint64_t head = ring_head(ring);
    if (ring->size - (head - ring->header->data_tail) < LARGEST_RECORD)
        ring->full_until = head;
    ring->may_have_lost = ring->header->data_tail < ring->full_until;
    __atomic_store_n(&ring->header->data_tail, ring->header->data_tail + header.size,
                     __ATOMIC_RELEASE);
    if (!perf_record_decode(&ring->event, (struct byte_span){bytes, header.size}, record))
        *record = (struct perf_record){0};
    return bytes;
}

uint64_t ring_count(const struct ring *ring)
{
    uint64_t count;
    return read(ring->descriptor, &count, sizeof count) == sizeof count ? count : 0;
}

void ring_restart(struct ring *ring, uint64_t period)
{
    ioctl(ring->descriptor, PERF_EVENT_IOC_PERIOD, &period);
}

void ring_stop(struct ring *ring)
{
    if (ring_is_open(ring))
        ioctl(ring->descriptor, PERF_EVENT_IOC_DISABLE, 0);
}
