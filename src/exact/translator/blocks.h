/* What has been translated.
 *
 * A block is the program's code from some address on, through untaken branches. An exit is a way
 * out of it. A path is an exit together with where it led, and has the only counter: a path that
 * leaves after n instructions says that the first n ran.
 *
 * All three last until the cache is flushed. Changing them needs the translator lock. */
#pragma once

#include "exact/program/modules.h"
#include "exact/runtime/thread.h"

/* One instruction of a block. At its first byte of code, the registers are all the program's. */
struct step {
    uint32_t code_offset;
    uint16_t spilled; /* The registers that are in their spill slots if it faults. */
    uint8_t shape;    /* See SHAPE_LENGTH. */
    uint8_t flops : 7;
    uint8_t is_vector : 1;
};

/* An event that an instruction causes each time. The index after the last is the PLT stub. */
struct charge {
    uint16_t amount;
    uint8_t index;
    uint8_t event;
};

/* A repeated string instruction, which a signal may interrupt half done. */
struct repeat {
    struct repeat *next;
    const uint8_t *code;
    uint64_t count_mask;
    uint32_t counter;
    uint8_t opcode_prefix; /* The byte that says while what it repeats, if it compares. */
    uint8_t index;
};

struct block {
    uint64_t address;
    const struct module *module;
    const uint8_t *code;
    struct step *steps; /* One more than `length`, for the end. */
    uint16_t *loans;    /* Likewise, or NULL: the registers that a tool has before each step. */
    const struct charge *charges;
    struct repeat *repeats;
    const uint8_t *saved_bytes; /* Of generated code. */
    struct block *next_in_region;
    struct path *incoming;
    struct path *outgoing;
    struct edge *returns;                   /* The calls that come back to it. */
    const struct deferred_counts *deferred; /* Of a copy, unless it is the first in its trace. */
    const uint8_t *trace; /* The code that runs in its place, since it became hot. */
    const struct path *usual_path;
    uint32_t code_size;
    uint32_t first_exit;
    uint16_t charge_count;
    uint8_t exit_count;
    uint8_t length;   /* 0 if the first instruction cannot be run. */
    bool reads_flags; /* False only if it is sure to overwrite them all first. */
    bool has_flops;
    bool has_varying_cost; /* In a running event, as a repeated instruction has. */
    bool is_dead;
    bool is_copy;
    bool can_be_copied;
    bool starts_loop; /* Its trace leads back to it. */
    bool was_routed;  /* Some trace has copied it since it was last found hot. */
    uint8_t usual_chance;
    uint8_t variant;
};

enum exit_kind {
    EXIT_FALL, /* Into the next instruction. */
    EXIT_JUMP,
    EXIT_CALL,
    EXIT_RETURN,
    EXIT_SYSTEM_CALL,
    EXIT_STALE,      /* The program's code is no longer what was translated. */
    EXIT_IMPOSSIBLE, /* `target` is the instruction_kind that cannot be run. */
};

/* The paths of an indirect exit, by a hash of their targets. */
struct target_table {
    uint32_t bits;
    uint32_t path_count;
    const uint8_t *entries[]; /* Each starts a chain of comparisons. */
};

struct exit {
    struct block *block;
    uint64_t target;   /* If it is direct; for a return, the extra bytes that it pops. */
    uint8_t *jump_end; /* Of the jump that linking aims. */
    const uint8_t *unlinked_code;
    struct path *path;          /* The one it has, or the newest that is linked. */
    struct path *first_path;    /* Of an indirect exit. */
    struct target_table *table; /* Replaces the chain of comparisons when the targets are many. */
    uint32_t *stub_counters;    /* By event, for stubs that the dispatcher runs; or NULL. */
    uint8_t kind;
    uint8_t length;
    uint8_t linked_count;
    bool borrows;        /* rax holds the flags, and rcx the target of an indirect exit. */
    bool is_conditional; /* Of the jump at `jump_end`. */
    bool is_indirect;
    bool passes_stub;
    bool may_unwind; /* Like longjmp, so it stays in the dispatcher. */
};

struct path {
    struct block *block;
    struct exit *exit;    /* NULL if a signal cut the block short. */
    struct block *target; /* NULL for a return, a system call and a signal. */
    struct edge *edge;    /* If it is a call or a tail call. */
    struct path *next_incoming;
    struct path *next_outgoing;
    union {
        const uint8_t *code;
        uint64_t *expected_target; /* Of a trace edge, if it checks where it leads. */
    };
    uint32_t counter;
    uint8_t length;
    uint8_t transfer;
    bool stays_unlinked;
    bool is_trace_edge; /* Between two blocks of a trace. */
};

void blocks_init(void);

/* Of those that the calling thread may run. Needs no lock. */
struct block *block_find(uint64_t address);

struct block *block_create(uint64_t address, const struct module *module);
/* The one that block_create will give next. */
const struct block *block_to_come(void);
/* Once its code is there. Blocks are published in the order of their creation. */
void block_publish(struct block *block);
/* It is found no more, though threads may still be running it. */
void block_withdraw(struct block *block);

/* The block whose own code holds `code`, or NULL. Safe in a signal handler. */
struct block *block_holding(const uint8_t *code);

static inline const uint8_t *block_entry(const struct block *block)
{
    const uint8_t *trace = __atomic_load_n(&block->trace, __ATOMIC_ACQUIRE);
    return trace ? trace : block->code;
}

uint64_t block_address_of(const struct block *block, unsigned index);

/* Adds an exit to the newest block. */
struct exit *exit_create(struct block *block);

/* An index is reused after a flush. Adding the base makes it unique. */
uint32_t block_index(const struct block *block);
uint64_t blocks_base(void);
uint32_t exit_index(const struct exit *exit);
struct exit *exit_at(uint32_t index);

/* What taking the path adds to each event. */
void path_costs(const struct path *path, uint32_t costs[EVENT_LIMIT]);

struct flops {
    uint32_t scalar, vector;
};

/* Those of `before`, and of taking the path. */
struct flops path_flops(const struct path *path, struct flops before);

enum {
    BLOCK_LIMIT = 1 << 20
};

bool blocks_are_full(void);
void blocks_clear(void);
