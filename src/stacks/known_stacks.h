/* Recognises a stack that the calling thread has had before, without walking it.
 *
 * A walk leaves the words that decided it. If the same call comes with the same stack pointer and
 * those words are unchanged, so is the stack. They are compared in the walk's order, so none is
 * read unless a walk would read it too. A zeroed struct is empty. */
#pragma once

#include "base/id_map.h"
#include "stacks/call_context.h"
#include "unwind/trace.h"

struct call_key {
    uintptr_t return_address;
    uintptr_t sp;
    uint32_t region; /* It stands for the frames that an OpenMP worker's stack continues into. */
};

struct known_stack {
    struct call_key key;
    struct known_stack *successor; /* The one that came next last time. */
    struct call_context context;
    uint32_t word_count;
    struct traced_word words[];
};

struct known_stacks {
    struct known_stack *latest;
    struct id_map index; /* Of offsets into `room`. */
    char *room;
    uint32_t used;
    uint64_t vacancy; /* In the index, for the stack that the last search did not find. */
};

static inline bool is_unchanged(const struct traced_word *word)
{
    return *word->address == word->value;
}

/* How many of the stack's words are as they were. */
static inline uint32_t known_stack_agreement(const struct known_stack *stack)
{
    const struct traced_word *word = stack->words, *end = word + stack->word_count;
    for (; end - word >= 4; word += 4) {
        if (!is_unchanged(word) || !is_unchanged(word + 1) || !is_unchanged(word + 2) ||
            !is_unchanged(word + 3))
            break;
    }
    while (word < end && is_unchanged(word))
        word++;
    return (uint32_t)(word - stack->words);
}

static inline bool same_call_key(struct call_key left, struct call_key right)
{
    return left.return_address == right.return_address && left.sp == right.sp &&
           left.region == right.region;
}

struct call_context *known_stacks_search(struct known_stacks *known, struct call_key key);

/* NULL for a new stack. Programs repeat themselves, so the first guess is usually right. */
static inline struct call_context *known_stacks_find(struct known_stacks *known,
                                                     struct call_key key)
{
    struct known_stack *guess = known->latest ? known->latest->successor : NULL;
    if (!guess || !same_call_key(guess->key, key) ||
        known_stack_agreement(guess) < guess->word_count)
        return known_stacks_search(known, key);
    known->latest = guess;
    __builtin_prefetch(guess->successor);
    return &guess->context;
}

/* For the stack that was just not found. NULL without memory. May forget all others. */
struct call_context *known_stacks_add(struct known_stacks *known, struct call_key key,
                                      const struct unwind_trace *trace, uint32_t stack);

void known_stacks_clear(struct known_stacks *known);
