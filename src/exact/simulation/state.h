/* What the parts of the simulation share. Each thread has its own first-level caches and branch
 * predictor, as each core does; a process's threads share the last level. */
#pragma once

#include "base/id_map.h"
#include "exact/simulation/allocations.h"
#include "exact/simulation/branch_model.h"
#include "exact/simulation/bursts.h"
#include "exact/simulation/cache_model.h"
#include "exact/simulation/mirror.h"
#include "exact/simulation/owner_counts.h"
#include "exact/translator/arch/instrument.h"
#include "exact/translator/deferred_counts.h"

/* What generated code leaves for misses.c to do. The kinds are odd, unlike a check's address. */
enum note_kind {
    NOTE_END = 1,
    NOTE_RETURN = 3,      /* Only the first `value` bytes of the shadow stack are as they were. */
    NOTE_CALL = 5,        /* `value` is the next frame's tally. */
    NOTE_EVICTION = 7,    /* The miss before has pushed out the dirty line at `value`. */
    NOTE_IS_DOUBTFUL = 2, /* Is added to a check's address: see count_in_burst. */
};

struct note {
    uint64_t value;
    uintptr_t subject; /* A kind, or the struct line_check that has missed the byte at `value`. */
};

enum {
    QUEUE_LENGTH = 256,
    QUEUE_SLACK = 8,  /* For the notes that follow a look at the room. */
    NOTES_AHEAD = 16, /* So long before a note is read, its line of the last level is fetched. */
};

/* A line's *place* is its offset in the thread. The low bits of a line's number choose a *hint*:
 * the place where a line with those bits was last found. So a check mostly needs one comparison. */
enum {
    HINT_COUNT = UINT16_MAX + 1,
    PLACE_LIMIT = offsetof(struct thread, simulation) +
                  sizeof(struct resident_line[CACHE_LL][FIRST_LEVEL_LINE_LIMIT]),
};

struct first_levels {
    struct resident_line lines[CACHE_LL][FIRST_LEVEL_LINE_LIMIT];
    uint32_t hints[CACHE_LL][HINT_COUNT];
    bool is_dirty[PLACE_LIMIT]; /* By place, if writes are tracked. */
};

static inline uint32_t hint_of(const struct cache_shape *shape, uint64_t address)
{
    return (address >> shape->line_shift) % HINT_COUNT;
}

struct simulated_core {
    struct first_levels caches;
    uint64_t queued_bytes;
    struct note queue[QUEUE_LENGTH + QUEUE_SLACK + NOTES_AHEAD];
    uint64_t spare_register;
    struct mirror mirror;
    struct burst burst;
    struct predictor predictor;
    uint64_t thread_pointer; /* The base of %fs. */
    uint32_t repeating;      /* The offset in the code cache of the current struct string_site. */
    long system_call;        /* The number of the one that is being made. */
    struct open_allocation allocation;
    struct owner_counts owner_counts;
    struct middle_level *middle_level;
};

_Static_assert(sizeof(struct simulated_core) <= SIMULATION_ROOM, "struct thread lacks the room");

static inline struct simulated_core *core_of(struct thread *thread)
{
    return (struct simulated_core *)thread->simulation;
}

#define CORE_OFFSET(member)                                                                        \
    (offsetof(struct thread, simulation) + offsetof(struct simulated_core, member))

enum access_kind {
    ACCESS_FETCH,
    ACCESS_READ,
    ACCESS_WRITE,
    ACCESS_KINDS,
};

struct simulation {
    bool has_caches;
    bool has_branches;
    bool keeps_owners;
    bool has_bursts;
    bool tracks_writes; /* D1 knows which lines are dirty. */
    struct cache_shape shapes[CACHE_LEVELS];
    uint64_t shortest_line;
    struct last_level last_level;

    /* Events, the first three by access_kind. */
    unsigned accesses[ACCESS_KINDS], first_misses[ACCESS_KINDS], last_misses[ACCESS_KINDS];
    unsigned conditionals, conditional_misses, indirects, indirect_misses;
};

extern struct simulation simulation;

static inline bool simulates_caches(const struct thread *thread)
{
    return simulation.has_caches && (!simulation.has_bursts || thread->is_in_burst);
}

/* An instruction that causes events. Its counters are made when they are first needed. */
struct origin {
    const struct block *block;
    uint8_t index;
};

static inline uint32_t counter_at(uint32_t *slot, struct origin origin, unsigned event)
{
    if (*slot == NO_ID) {
        struct place place =
            place_in(origin.block->module, block_address_of(origin.block, origin.index));
        *slot = counter_create((struct counter){COUNTER_SELF, event, .place = place});
    }
    return *slot;
}

/* For running events. */
static inline void count_lazily(struct thread *thread, uint32_t *slot, struct origin origin,
                                unsigned event, uint64_t amount)
{
    count_event(thread, counter_at(slot, origin, event), amount);
}

/* Stamps follow the count of instructions, which translated code keeps anyway. It stands still
 * while a block or a trace runs, so an access adds its `moment` within that. */
enum {
    MOMENT_SHIFT = 3,
    MOMENTS_PER_INSTRUCTION = 1 << MOMENT_SHIFT
};

static inline uint64_t stamp_at(const struct thread *thread, uint64_t moment)
{
    return thread->events[EVENT_INSTRUCTIONS] * MOMENTS_PER_INSTRUCTION + moment;
}

/* Of an instruction's first access. The others follow, with a moment for each of two lines. */
static inline unsigned moment_of(const struct block *block, unsigned position)
{
    position += block->deferred ? block->deferred->costs[EVENT_INSTRUCTIONS] : 0;
    return position * MOMENTS_PER_INSTRUCTION + 1;
}
