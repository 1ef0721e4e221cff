#include "exact/simulation/x86_64/strings.h"

#include "exact/simulation/misses.h"
#include "exact/translator/code_cache.h"

/* After so many equal outcomes, more of them change nothing in the predictor. */
enum {
    SETTLING_ROUNDS = HISTORY_LENGTH + SATURATED + 1
};

struct string_site {
    struct origin origin;
    uint64_t address;
    struct {
        struct access access;
        uint32_t count_slot;
        uint8_t pointer;
    } streams[2];
    uint32_t branch_slot, miss_slot;
    uint8_t stream_count;
    bool compares;
};

void emit_string_start(const struct site *site, const struct effects *effects)
{
    struct string_site *string = code_cache_data(sizeof *string);
    *string = (struct string_site){.origin = {site->block, site->index},
                                   .address = site->instruction->address,
                                   .branch_slot = NO_ID,
                                   .miss_slot = NO_ID,
                                   .stream_count = effects->use_count,
                                   .compares = effects->compares};
    for (unsigned index = 0; index < effects->use_count; index++) {
        const struct memory_use *use = &effects->uses[index];
        string->streams[index].access = access_of(use->kind, use->size, site->index);
        string->streams[index].count_slot = NO_ID;
        string->streams[index].pointer = use->address.base;
    }
    emit_store_constant_32(site->out, in_thread(CORE_OFFSET(repeating)),
                           (uint32_t)((uint8_t *)string - code_cache.start));
}

/* How many rounds from this one on stay within its line. They are hits that change nothing. */
static uint64_t rounds_in_line(uint64_t address, unsigned size, bool goes_down)
{
    const struct cache_shape *shape = &simulation.shapes[CACHE_D1];
    uint64_t offset = address & (shape->line_size - 1);
    if (offset + size > shape->line_size || shape->ways == 1)
        return 1;
    return goes_down ? offset / size + 1 : (shape->line_size - offset) / size;
}

static void simulate_streams(struct thread *thread, struct string_site *string, uint64_t rounds)
{
    const struct registers *registers = &thread->machine.registers;
    bool goes_down = registers->flags & FLAG_DIRECTION;
    for (uint64_t round = 0, skipped; round < rounds && simulates_caches(thread);
         round += skipped) {
        skipped = UINT64_MAX;
        for (unsigned index = 0; index < string->stream_count; index++) {
            struct access *access = &string->streams[index].access;
            uint64_t distance = (rounds - round) * access_size(access);
            uint64_t address = registers->general[string->streams[index].pointer] +
                               (goes_down ? distance : -distance);
            const struct origin origin = string->origin;
            simulate_access(
                thread, origin.block, access, (struct address_range){address, access_size(access)},
                moment_of(origin.block, origin.index) + index + round * MOMENTS_PER_INSTRUCTION);
            uint64_t staying = rounds_in_line(address, access_size(access), goes_down);
            skipped = staying < skipped ? staying : skipped;
        }
    }
    for (unsigned index = 0; index < string->stream_count; index++) {
        unsigned event = simulation.accesses[string->streams[index].access.kind];
        count_lazily(thread, &string->streams[index].count_slot, string->origin, event, rounds);
    }
}

/* Each round tests the count, and one that compares then tests the result. */
static void simulate_tests(struct thread *thread, struct string_site *string, uint64_t rounds,
                           enum repeat_outcome outcome)
{
    struct predictor *predictor = &core_of(thread)->predictor;
    uint64_t misses = 0, whole_rounds = rounds - (outcome == REPEAT_ENDED_EARLY);
    for (uint64_t round = 0; round < whole_rounds && round < SETTLING_ROUNDS; round++) {
        misses += conditional_is_mispredicted(predictor, string->address, false);
        misses += string->compares && conditional_is_mispredicted(predictor, string->address, true);
    }
    if (outcome != REPEAT_INTERRUPTED)
        misses +=
            conditional_is_mispredicted(predictor, string->address, outcome == REPEAT_COUNTED_OUT);
    if (outcome == REPEAT_ENDED_EARLY)
        misses += conditional_is_mispredicted(predictor, string->address, false);
    uint64_t tests = (string->compares ? 2 * rounds : rounds) + (outcome == REPEAT_COUNTED_OUT);
    count_lazily(thread, &string->branch_slot, string->origin, simulation.conditionals, tests);
    count_lazily(thread, &string->miss_slot, string->origin, simulation.conditional_misses, misses);
}

void simulate_string(struct thread *thread, uint64_t rounds, enum repeat_outcome outcome)
{
    struct string_site *string =
        (struct string_site *)(code_cache.start + core_of(thread)->repeating);
    if (simulation.has_caches)
        simulate_streams(thread, string, rounds);
    if (simulation.has_branches)
        simulate_tests(thread, string, rounds, outcome);
}
