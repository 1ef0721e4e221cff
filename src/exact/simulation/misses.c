#include "exact/simulation/misses.h"

static void simulate(struct thread *thread, const struct block *block, struct access *access,
                     uint64_t address, uint64_t delay)
{
    enum cache_level level = access->kind == ACCESS_FETCH ? CACHE_I1 : CACHE_D1;
    uint64_t stamp = stamp_at(thread, access->moment + delay * MOMENTS_PER_INSTRUCTION);
    address += (uint64_t)(int64_t)access->offset;
    if (!first_level_misses(&core_of(thread)->caches[level], &simulation.shapes[level], address,
                            access->size, stamp))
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
    simulate(thread, block, access, address, delay);
}

__attribute__((flatten)) void simulate_run(struct thread *thread, void *argument)
{
    struct access_run *run = argument;
    uint64_t address = run->address_register == NO_REGISTER
                           ? run->address
                           : thread->machine.registers.general[run->address_register];
    for (unsigned index = 0; index < run->count; index++)
        simulate(thread, run->block, &run->accesses[index], address, 0);
}
