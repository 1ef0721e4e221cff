/* --dump-every-bb. Each thread counts down a small grant of basic blocks, so that they share no
 * counter while they run. */
#pragma once

#include "exact/translator/blocks.h"

/* As Valgrind cuts them: each branch ends one, taken or not. */
unsigned basic_blocks_of(const struct path *path);

/* A helper_function, for a thread that has overdrawn its grant. */
void renew_block_grant(struct thread *thread, void *unused);

/* For a path that the dispatcher takes. */
void spend_basic_blocks(struct thread *thread, const struct path *path);

/* 0 if they are not counted. */
uint64_t basic_blocks_run(void);
