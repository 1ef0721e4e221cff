#include "exact/simulation/owners.h"

#include <sys/mman.h>

#include "base/pages.h"
#include "base/syscall.h"
#include "exact/runtime/failure.h"

enum {
    GRAINS_PER_SPAN = 1 << (SPAN_SHIFT - GRAIN_SHIFT)
};

uintptr_t *zones;

void owners_init(void)
{
    zones = must_map(ZONE_COUNT * sizeof *zones);
    raw_syscall(SYS_madvise, zones, ZONE_COUNT * sizeof *zones, MADV_NOHUGEPAGE);
}

static void fill(uint32_t *owners, uint64_t count, uint32_t owner)
{
    uint64_t pair = (uint64_t)owner << 32 | owner;
    for (uint64_t index = 0; index + 1 < count; index += 2)
        __builtin_memcpy(&owners[index], &pair, sizeof pair);
    if (count % 2)
        owners[count - 1] = owner;
}

/* NULL without memory. */
static struct zone *divide_zone(uintptr_t *entry)
{
    uintptr_t before = __atomic_load_n(entry, __ATOMIC_ACQUIRE);
    if (before >= OWNER_LIMIT)
        return (struct zone *)before;
    struct zone *zone = pages_allocate(sizeof *zone);
    if (!zone)
        return NULL;
    raw_syscall(SYS_madvise, zone, sizeof *zone, MADV_NOHUGEPAGE);
    if (before != OWNER_UNKNOWN)
        fill(zone->spans, SPANS_PER_ZONE, (uint32_t)before);
    if (__atomic_compare_exchange_n(entry, &before, (uintptr_t)zone, false, __ATOMIC_RELEASE,
                                    __ATOMIC_RELAXED))
        return zone;
    pages_free(zone, sizeof *zone);
    return divide_zone(entry);
}

static void claim_in_span(struct zone *zone, uint64_t first, uint64_t count, uint32_t owner)
{
    uint32_t *span = &zone->spans[first / GRAINS_PER_SPAN], before = *span;
    if (count == 0 || before == owner)
        return;
    if (before != SEVERAL_OWNERS) {
        fill(&zone->grains[first & -(uint64_t)GRAINS_PER_SPAN], GRAINS_PER_SPAN, before);
        __atomic_store_n(span, SEVERAL_OWNERS, __ATOMIC_RELEASE);
    }
    fill(&zone->grains[first], count, owner);
}

/* These take grains, as numbered within the zone. */
static void claim_in_zone(uintptr_t *entry, uint64_t first, uint64_t end, uint32_t owner)
{
    uintptr_t before = __atomic_load_n(entry, __ATOMIC_RELAXED);
    bool is_whole = end - first == GRAINS_PER_ZONE && before < OWNER_LIMIT;
    struct zone *zone = is_whole ? NULL : divide_zone(entry);
    if (!zone) {
        __atomic_store_n(entry, is_whole ? owner : OWNER_UNKNOWN, __ATOMIC_RELAXED);
        return;
    }
    uint64_t first_span = (first + GRAINS_PER_SPAN - 1) / GRAINS_PER_SPAN;
    uint64_t end_span = end / GRAINS_PER_SPAN;
    if (first_span > end_span) {
        claim_in_span(zone, first, end - first, owner);
        return;
    }
    claim_in_span(zone, first, first_span * GRAINS_PER_SPAN - first, owner);
    fill(&zone->spans[first_span], end_span - first_span, owner);
    if (end % GRAINS_PER_SPAN)
        claim_in_span(zone, end_span * GRAINS_PER_SPAN, end % GRAINS_PER_SPAN, owner);
}

void claim_addresses(struct address_range range, uint32_t owner)
{
    if (range.size == 0 || (range.start | range.size | (range.start + range.size)) >> ADDRESS_BITS)
        return;
    uint64_t end = ((range.start + range.size - 1) >> GRAIN_SHIFT) + 1;
    for (uint64_t first = range.start >> GRAIN_SHIFT; first < end;) {
        uint64_t base = first & -(uint64_t)GRAINS_PER_ZONE;
        uint64_t next = end - base < GRAINS_PER_ZONE ? end : base + GRAINS_PER_ZONE;
        claim_in_zone(&zones[first / GRAINS_PER_ZONE], first - base, next - base, owner);
        first = next;
    }
}
