#include "exact/counting/counters.h"

#include "exact/counting/contexts.h"
#include "exact/counting/seats.h"
#include "exact/runtime/failure.h"
#include "exact/runtime/tool.h"

_Static_assert(EVENT_LIMIT <= 1 << 6, "A counter has six bits for its event.");

static struct counter *meanings;
static uint32_t *meaning_of_slot;
static atomic_uint used, meaning_count;
static uint64_t flushed_count;

void counters_init(void)
{
    meanings = must_map(COUNTER_LIMIT * sizeof *meanings);
    meaning_of_slot = must_map(COUNTER_LIMIT * sizeof *meaning_of_slot);
}

uint32_t counters_create_row(struct counter meaning, unsigned count)
{
    const uint32_t first = atomic_fetch_add(&used, count);
    if (first + count > COUNTER_LIMIT) {
        give_up("more calls are open at once than --exact has counters for.\n"
                "Record fewer events, or record without --exact.");
    }
    const uint32_t index = atomic_fetch_add(&meaning_count, 1);
    table_prefault(meanings, COUNTER_LIMIT, index, 1);
    meaning.first_slot = first;
    meanings[index] = meaning;
    for (uint32_t slot = first; slot < first + count; slot++)
        meaning_of_slot[slot] = index;
    return first;
}

uint32_t counter_create(struct counter meaning)
{
    meaning.is_by_context = (meaning.kind == COUNTER_SELF || meaning.kind == COUNTER_REPEATS) &&
                            meaning.place.module->splits_lines;
    if (meaning.is_by_context)
        meaning.seat = seat_take(meaning.place);
    return counters_create_row(meaning, 1);
}

const struct counter *counter_meaning(uint32_t slot)
{
    return &meanings[meaning_of_slot[slot]];
}

unsigned counter_event(uint32_t slot)
{
    return counter_meaning(slot)->event + (slot - counter_meaning(slot)->first_slot);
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
    thread->events[counter_event(slot)] += amount;
    if (counter_meaning(slot)->is_by_context)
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
    pages_clear(meanings, atomic_exchange(&meaning_count, 0) * sizeof *meanings);
    pages_clear(meaning_of_slot, counters_in_use() * sizeof *meaning_of_slot);
    flushed_count += atomic_exchange(&used, 0);
}
