#include "stacks/known_stacks.h"

#include "base/pages.h"

enum {
    ROOM_SIZE = 6 << 20
};

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9e3779b97f4a7c15;
    return hash ^ hash >> 32;
}

static uint64_t first_place(struct call_key key)
{
    return mix(mix(mix(0, key.return_address), key.sp), key.region);
}

static struct call_context *arrive(struct known_stacks *known, struct known_stack *stack)
{
    if (known->latest)
        known->latest->successor = stack;
    known->latest = stack;
    return &stack->context;
}

/* Stacks with one key form a tree: the first word that differs leads to the next candidate. */
struct call_context *known_stacks_search(struct known_stacks *known, struct call_key key)
{
    uint64_t place = first_place(key);
    for (uint32_t id; (id = id_map_find(&known->index, place)) != NO_ID;) {
        struct known_stack *stack = (struct known_stack *)(known->room + id);
        if (!same_call_key(stack->key, key)) {
            place++;
            continue;
        }
        uint32_t count = known_stack_agreement(stack);
        if (count == stack->word_count)
            return arrive(known, stack);
        place = mix(place + count, *stack->words[count].address);
    }
    known->vacancy = place;
    return NULL;
}

struct call_context *known_stacks_add(struct known_stacks *known, struct call_key key,
                                      const struct unwind_trace *trace, uint32_t stack)
{
    size_t size = sizeof(struct known_stack) + trace->count * sizeof *trace->words;
    if (size > ROOM_SIZE - known->used) {
        known_stacks_clear(known);
        known->vacancy = first_place(key);
    }
    if ((!known->room && !(known->room = pages_allocate(ROOM_SIZE))) ||
        id_map_intern(&known->index, known->vacancy, known->used) == NO_ID)
        return NULL;
    struct known_stack *added = (struct known_stack *)(known->room + known->used);
    known->used += (uint32_t)size;
    *added = (struct known_stack){key, NULL, {.stack = stack}, (uint32_t)trace->count};
    __builtin_memcpy(added->words, trace->words, trace->count * sizeof *trace->words);
    return arrive(known, added);
}

void known_stacks_clear(struct known_stacks *known)
{
    id_map_deinit(&known->index);
    known->latest = NULL;
    known->used = 0;
}
