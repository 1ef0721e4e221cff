/* Joins blocks, so that the program stays in the cache, and parts them when code goes away.
 * A path gets its counter and its code when it is first taken; most exits never are.
 * Everything here takes the translator lock itself, unless it says otherwise. */
#pragma once

#include "exact/counting/calls.h"
#include "exact/translator/blocks.h"

/* Starts over with an empty cache. No other thread may be running. */
void linker_reset(void);

/* Whether it is time for that. Needs no lock. */
bool linker_is_full(void);

/* Finds or translates. */
struct block *link_block(uint64_t address);

/* The path from `exit` to the thread's pc, linked if it can be. The shadow stack must be as it is
 * before any call that the path makes. */
struct path *link_exit(struct thread *thread, struct exit *exit, bool is_binding);

/* The path for the first `length` instructions of a block. */
struct path *link_interruption(struct block *block, unsigned length);

/* Lets later returns from `edge` stay in the cache. */
void link_return(struct edge *edge);

/* Makes sure that every later use of the exit comes to the dispatcher. */
void unlink_unwinding_exit(struct exit *exit);

/* These two need the lock held. A thread that is within a block runs on to its next exit. */
void invalidate_block(struct block *block);
void invalidate_range(struct address_range range);
