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

/* A run of accesses whose inline check failed, while it is being simulated. */
struct pending_run {
    uint64_t address;
    struct access_run *run;
    uint32_t missed; /* So far: see enum note_kind. */
    const uint8_t *resume;
    uint64_t saved[GPR_COUNT];
};

/* What generated code leaves for misses.c to do. */
enum note_kind {
    /* A run at the address in `value` has missed: a set of these. */
    MISSED_FIRST_LINE = 1,
    MISSED_SECOND_LINE = 2,
    MISS_IS_DOUBTFUL = 4, /* See count_in_burst. */
    NOTE_RETURN = 8,      /* Only the first `value` bytes of the shadow stack are as they were. */
    NOTE_CALL,            /* `value` is the next frame's tally. */
    NOTE_EVICTION,        /* The run has pushed out the dirty line at `value`. */
};

struct note {
    uint64_t value;
    uint32_t run; /* The low half of its address, which is in the code cache. */
    uint32_t kind;
};

enum {
    QUEUE_LENGTH = 256,
    QUEUE_SLACK = 8,  /* For the notes that follow a look at the room. */
    NOTES_AHEAD = 16, /* So long before a note is read, its line of the last level is fetched. */
};

struct simulated_core {
    struct first_level caches[CACHE_LL];
    struct pending_run pending;
    uint64_t queued_bytes;
    struct note queue[QUEUE_LENGTH + QUEUE_SLACK + NOTES_AHEAD];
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

static inline unsigned moment_of(const struct block *block, unsigned position,
                                 enum access_kind kind)
{
    position += block->deferred ? block->deferred->costs[EVENT_INSTRUCTIONS] : 0;
    return position * MOMENTS_PER_INSTRUCTION + 1 + (kind == ACCESS_WRITE);
}
