#include "exact/counting/counters.h"

#include "exact/counting/contexts.h"
#include "exact/counting/seats.h"
#include "exact/runtime/failure.h"
#include "exact/runtime/tool.h"

static struct counter *meanings;
static atomic_uint used;
static uint64_t flushed_count;

void counters_init(void)
{
    meanings = must_map(COUNTER_LIMIT * sizeof *meanings);
}

static uint32_t take_slots(unsigned count)
{
    uint32_t first = atomic_fetch_add(&used, count);
    if (first + count > COUNTER_LIMIT) {
        give_up("more calls are open at once than --exact has counters for.\n"
                "Record fewer events, or record without --exact.");
    }
    return first;
}

uint32_t counter_create(struct counter meaning)
{
    uint32_t slot = take_slots(1);
    meaning.is_by_context = (meaning.kind == COUNTER_SELF || meaning.kind == COUNTER_REPEATS) &&
                            meaning.place.module->splits_lines;
    if (meaning.is_by_context)
        meaning.seat = seat_take(meaning.place);
    meanings[slot] = meaning;
    return slot;
}

uint32_t counters_create_row(struct counter meaning, unsigned count)
{
    uint32_t first = take_slots(count);
    for (unsigned index = 0; index < count; index++, meaning.event++)
        meanings[first + index] = meaning;
    return first;
}

const struct counter *counter_meaning(uint32_t slot)
{
    return &meanings[slot];
}

uint32_t counters_in_use(void)
{
    return atomic_load(&used);
}

uint64_t counters_base(void)
{
    return flushed_count;
}

void count_share(struct thread *thread, struct tally *tally, uint32_t slot, uint64_t amount)
{
    context_child(thread, tally, key_of(KEY_COUNTER, slot))->amounts[COLUMN_CALLS] += amount;
}

void count_event(struct thread *thread, uint32_t slot, uint64_t amount)
{
    add_to_counter(thread, slot, amount);
    thread->events[meanings[slot].event] += amount;
    if (meanings[slot].is_by_context)
        count_share(thread, tally_of(&thread->contexts, node_of(thread->top)), slot, amount);
}

void counters_zero(struct thread *thread)
{
    tallies_drop(&thread->contexts);
    pages_clear(thread->counters, counters_in_use() * sizeof *thread->counters);
}

bool counters_are_full(void)
{
    return counters_in_use() > COUNTER_LIMIT / 8 * 7;
}

void counters_clear(void)
{
    pages_clear(meanings, counters_in_use() * sizeof *meanings);
    flushed_count += atomic_exchange(&used, 0);
}
