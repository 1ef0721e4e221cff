#include "exact/simulation/misses.h"

/* Most runs miss once or twice, and counters for all of those would fill the table. */
enum {
    VISITS_UNTIL_HOT = 8
};

static void simulate(struct thread *thread, const struct block *block, struct access *access,
                     uint64_t address, uint64_t delay, bool has_missed)
{
    enum cache_level level = access->kind == ACCESS_FETCH ? CACHE_I1 : CACHE_D1;
    uint64_t stamp = stamp_at(thread, access->moment + delay * MOMENTS_PER_INSTRUCTION);
    has_missed |= first_level_misses(&core_of(thread)->caches[level], &simulation.shapes[level],
                                     address, access->size, stamp);
    if (!has_missed)
        return;
    struct origin origin = {block, access->index};
    count_lazily(thread, &access->first_miss_slot, origin, simulation.first_misses[access->kind],
                 1);
    if (last_level_misses(simulation.last_level, &simulation.shapes[CACHE_LL], address,
                          access->size))
        count_lazily(thread, &access->last_miss_slot, origin, simulation.last_misses[access->kind],
                     1);
}

void simulate_access(struct thread *thread, const struct block *block, struct access *access,
                     uint64_t address, uint64_t delay)
{
    simulate(thread, block, access, address, delay, false);
}

static void make_hot(struct thread *thread, struct access_run *run)
{
    for (struct access *access = run->accesses;; access++) {
        struct origin origin = {run->block, access->index};
        count_lazily(thread, &access->first_miss_slot, origin,
                     simulation.first_misses[access->kind], 0);
        count_lazily(thread, &access->last_miss_slot, origin, simulation.last_misses[access->kind],
                     0);
        if (access->ends_run)
            break;
    }
    __atomic_store_n(&run->is_hot, true, __ATOMIC_RELEASE);
}

void finish_run(struct thread *thread, void *unused)
{
    (void)unused;
    const struct pending_run *pending = &core_of(thread)->pending;
    struct access_run *run = pending->run;
    for (struct access *access = pending->access;; access++) {
        simulate(thread, run->block, access, pending->address + access->offset, 0,
                 access == pending->access && pending->has_missed);
        if (access->ends_run)
            break;
    }

    if (!run->is_hot && ++run->visits >= VISITS_UNTIL_HOT && run->accesses->kind != ACCESS_FETCH)
        make_hot(thread, run);
}
