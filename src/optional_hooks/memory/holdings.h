/* What each stack of each thread has allocated and holds, now and at the heap's peak.
 * All but holdings_put needs the heap's lock. */
#pragma once

#include "base/id_map.h"
#include "optional_hooks/memory/block.h"
#include "sampler/extension.h"

struct call_counts {
    uint64_t calls, bytes, temporaries;
};

void holdings_forget(void);

/* The id of a stack's holding; NO_ID when memory has run out. */
uint32_t holding_of(uint32_t thread, uint32_t stack);

void holding_add_calls(uint32_t holding, struct call_counts counts);

/* A block begins or ceases to be live. The first sets its `birth`, unless it has one. */
void holdings_add(struct block *block);
void holdings_remove(struct block *block);

/* Finds out how much of a block that was live at the peak has been touched by now. */
void holdings_check_touched(struct block *block);

/* Of all live blocks, and of those among them that are not large. */
uint64_t holdings_live_bytes(void);
uint64_t holdings_small_bytes(void);

/* Small blocks that hold about `bytes` may have been passed over, which widens the peak's error. */
void holdings_note_gap(uint64_t bytes);

/* At signal time. What other threads change meanwhile is put right by the next call. */
void holdings_put(const struct flush *flush);
