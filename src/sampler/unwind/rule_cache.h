/* Maps a position in code to its rule. Rules are stored in order of arrival, so a thread touches
 * only as much memory as it has seen code. A full cache starts again. Zeroed bytes are empty. */
#pragma once

#include "sampler/unwind/rule.h"

struct code_position {
    uintptr_t pc;
    uint32_t module;
    bool interrupted; /* stopped at `pc`, as opposed to going to return there */
};

struct cached_rule {
    struct code_position first;
    uint32_t length; /* of the code that shares the rule */
    struct unwind_rule rule;
};

enum {
    RULE_CACHE_CAPACITY = 4096,
    RULE_CACHE_INDEX_BITS = 13
};

struct rule_cache {
    size_t count;
    uint16_t index[1 << RULE_CACHE_INDEX_BITS]; /* 1 + the number of a rule, or 0 */
    struct cached_rule rules[RULE_CACHE_CAPACITY];
};

/* Samples land anywhere in a hot loop, so neighbouring addresses look in the same place. */
static inline uint16_t *rule_cache_slot(struct rule_cache *cache, struct code_position position)
{
    uint64_t key = position.interrupted ? position.pc >> 7 : position.pc;
    size_t slot = key * 0x9e3779b97f4a7c15 >> (64 - RULE_CACHE_INDEX_BITS);
    for (; cache->index[slot]; slot = (slot + 1) % (1 << RULE_CACHE_INDEX_BITS)) {
        const struct cached_rule *cached = &cache->rules[cache->index[slot] - 1];
        if (position.pc - cached->first.pc < cached->length &&
            position.module == cached->first.module &&
            position.interrupted == cached->first.interrupted)
            break;
    }
    return &cache->index[slot];
}

static inline const struct unwind_rule *rule_cache_find(struct rule_cache *cache,
                                                        struct code_position position)
{
    uint16_t number = *rule_cache_slot(cache, position);
    return number ? &cache->rules[number - 1].rule : NULL;
}

/* `position` is one that `rule` covers and that was not found. */
static inline void rule_cache_add(struct rule_cache *cache, struct code_position position,
                                  const struct cached_rule *rule)
{
    if (cache->count == RULE_CACHE_CAPACITY) {
        cache->count = 0;
        __builtin_memset(cache->index, 0, sizeof cache->index);
    }
    cache->rules[cache->count++] = *rule;
    *rule_cache_slot(cache, position) = (uint16_t)cache->count;
}
