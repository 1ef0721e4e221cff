#include "optional_hooks/memory/holdings.h"

#include <string.h>

#include "base/arch/architecture.h"
#include "base/arena.h"
#include "base/syscall.h"
#include "optional_hooks/hooks.h"
#include "recording/memory_records.h"
#include "recording/size_curve.h"
#include "sampler/arch/ticks.h"
#include "sampler/bounds.h"
#include "stacks/stable_array.h"

enum {
    LEAST_SIZE_WITH_CURVE = 256 << 10,
    TICKS_PER_CLOCK_READ = 1 << 20, /* Less than a slot of a curve. */
};

struct level {
    uint64_t bytes, untouched, variance;
};

/* A new peak would change every holding's `at_peak`. So each catches up only when it next changes:
 * if there has been a peak since `peak_number`, it held then what it holds now. */
struct holding {
    uint32_t thread, stack;
    struct call_counts counts;
    uint64_t calls_variance;
    struct level live, at_peak;
    uint64_t peak_number;
    struct size_curve *curve;
    uint64_t written_peak;
    bool has_changed;
};

static struct {
    struct stable_array holdings;
    struct id_map ids;
    struct arena curves;
    uint64_t live, small;
    uint64_t peak, peak_number, peak_time;
    uint64_t widest_gap, gap_at_peak;
    struct size_curve curve;
    uint64_t time, ticks_at_time;
} heap;

static struct holding *holding_at(uint32_t id)
{
    return stable_array_at(&heap.holdings, id, sizeof(struct holding));
}

/* A parent's memory is abandoned: one of its threads may have been resizing it. */
void holdings_forget(void)
{
    memset(&heap, 0, sizeof heap);
    heap.peak_number = 1;
}

uint32_t holding_of(uint32_t thread, uint32_t stack)
{
    uint32_t id = id_map_find(&heap.ids, id_pair(thread, stack));
    if (id != NO_ID || (id = stable_array_add(&heap.holdings, sizeof(struct holding))) == NO_ID)
        return id;
    holding_at(id)->thread = thread;
    __atomic_store_n(&holding_at(id)->stack, stack, __ATOMIC_RELEASE);
    return id_map_intern(&heap.ids, id_pair(thread, stack), id);
}

static void mark_changed(struct holding *holding)
{
    __atomic_store_n(&holding->has_changed, true, __ATOMIC_RELEASE);
}

void holding_add_calls(uint32_t holding, struct call_counts counts)
{
    struct call_counts *sum = &holding_at(holding)->counts;
    sum->calls += counts.calls;
    /* All but the first may have come by another stack. */
    holding_at(holding)->calls_variance += counts.calls * (counts.calls - 1);
    sum->bytes += counts.bytes;
    sum->temporaries += counts.temporaries;
    mark_changed(holding_at(holding));
}

static struct level level_at_peak(const struct holding *holding)
{
    return holding->peak_number == heap.peak_number ? holding->at_peak : holding->live;
}

static struct holding *open_for_change(const struct block *block)
{
    struct holding *holding = holding_at(block->holding);
    holding->at_peak = level_at_peak(holding);
    __atomic_store_n(&holding->peak_number, heap.peak_number, __ATOMIC_RELEASE);
    return holding;
}

static uint64_t recent_time(void)
{
    uint64_t ticks = ticks_now();
    if (ticks - heap.ticks_at_time > TICKS_PER_CLOCK_READ) {
        heap.time = sampler->elapsed();
        heap.ticks_at_time = ticks;
    }
    return heap.time;
}

static void follow_over_time(struct holding *holding, uint64_t now)
{
    if (!holding->curve && holding->live.bytes >= LEAST_SIZE_WITH_CURVE)
        holding->curve = arena_allocate(&heap.curves, sizeof *holding->curve);
    if (holding->curve)
        curve_set(holding->curve, CURVE_LATEST, now, holding->live.bytes);
    curve_set(&heap.curve, CURVE_HIGHEST, now, heap.live);
}

/* `sign` is 1 or -1. The variance is that of Horvitz and Thompson's estimate. */
static void change_level(const struct block *block, uint64_t sign)
{
    struct holding *holding = open_for_change(block);
    uint64_t bytes = block->size * block->weight;
    holding->live.bytes += sign * bytes;
    holding->live.untouched += sign * block->untouched;
    holding->live.variance += sign * bytes * (bytes - block->size);
    heap.live += sign * bytes;
    heap.small += block->size < LARGE_BLOCK ? sign * bytes : 0;
    uint64_t now = recent_time();
    if (heap.live > heap.peak) {
        heap.peak = heap.live;
        heap.peak_number++;
        heap.peak_time = now;
        heap.gap_at_peak = heap.widest_gap;
    }
    follow_over_time(holding, now);
    mark_changed(holding);
}

void holdings_add(struct block *block)
{
    if (block->birth == 0) {
        block->birth = heap.peak_number;
        block->untouched = block->size >= LARGE_BLOCK ? block->size : 0;
    }
    change_level(block, 1);
}

void holdings_remove(struct block *block)
{
    holdings_check_touched(block);
    change_level(block, (uint64_t)-1);
}

/* Pages that the kernel will not tell about count as touched. */
static uint64_t count_absent_bytes(const struct block *block)
{
    static unsigned char pages[4096];
    uint64_t absent = 0;
    uintptr_t end = (block->address + block->size) & -PAGE_BYTES;
    for (uintptr_t next = (block->address + PAGE_BYTES - 1) & -PAGE_BYTES; next < end;) {
        size_t count = least((end - next) / PAGE_BYTES, sizeof pages);
        if (raw_syscall(SYS_mincore, next, count * PAGE_BYTES, pages) != 0)
            break;
        for (size_t page = 0; page < count; page++)
            absent += !(pages[page] & 1);
        next += count * PAGE_BYTES;
    }
    return absent * PAGE_BYTES;
}

void holdings_check_touched(struct block *block)
{
    if (block->untouched == 0 || block->birth == heap.peak_number)
        return;
    uint64_t absent = sampler->has_own_filter() ? 0 : count_absent_bytes(block);
    uint64_t touched = block->untouched - least(absent, block->untouched);
    struct holding *holding = open_for_change(block);
    block->untouched -= touched;
    holding->live.untouched -= touched;
    holding->at_peak.untouched -= least(touched, holding->at_peak.untouched);
    if (touched > 0)
        mark_changed(holding);
}

uint64_t holdings_live_bytes(void)
{
    return heap.live;
}

uint64_t holdings_small_bytes(void)
{
    return heap.small;
}

void holdings_note_gap(uint64_t bytes)
{
    heap.widest_gap = most(heap.widest_gap, bytes);
}

static void put_holding(struct record_buffer *out, struct holding *holding, struct level at_peak)
{
    const uint64_t amounts[HEAP_AMOUNT_COUNT] = {
        [HEAP_PEAK] = at_peak.bytes,
        [HEAP_ALLOCATED] = holding->counts.bytes,
        [HEAP_ALLOCATIONS] = holding->counts.calls,
        [HEAP_TEMPORARIES] = holding->counts.temporaries,
        [HEAP_UNFREED] = holding->live.bytes,
        [HEAP_UNTOUCHED] = at_peak.untouched,
        [HEAP_PEAK_VARIANCE] = at_peak.variance,
        [HEAP_UNFREED_VARIANCE] = holding->live.variance,
        [HEAP_ALLOCATIONS_VARIANCE] = holding->calls_variance,
    };
    record_put_number(out, holding->thread);
    record_put_number(out, holding->stack);
    for (int amount = 0; amount < HEAP_AMOUNT_COUNT; amount++)
        record_put_number(out, amounts[amount]);
    const struct size_curve *curve = __atomic_load_n(&holding->curve, __ATOMIC_RELAXED);
    record_put_number(out, curve != NULL);
    if (curve)
        record_put_curve(out, curve);
    holding->written_peak = at_peak.bytes;
}

void holdings_put(const struct flush *flush)
{
    struct record_buffer *out = flush->out;
    record_begin(out, RECORD_HEAP);
    record_put_number(out, heap.peak_time);
    record_put_number(out, heap.gap_at_peak);
    record_put_curve(out, &heap.curve);
    record_end(out);

    record_begin(out, RECORD_HEAP_STACKS);
    record_put_number(out, HEAP_AMOUNT_COUNT);
    for (uint32_t id = 0; id < stable_array_count(&heap.holdings); id++) {
        struct holding *holding = holding_at(id);
        if (__atomic_load_n(&holding->stack, __ATOMIC_ACQUIRE) == NO_STACK)
            continue;
        bool has_changed = holding->has_changed &&
                           __atomic_exchange_n(&holding->has_changed, false, __ATOMIC_ACQ_REL);
        struct level at_peak = level_at_peak(holding);
        if (has_changed || flush->from_start || at_peak.bytes != holding->written_peak)
            put_holding(out, holding, at_peak);
    }
    record_end(out);
}
