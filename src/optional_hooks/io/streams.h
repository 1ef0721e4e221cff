/* The C library's streams reach the kernel without passing any function that can be stood in for.
 * They do call through tables of functions, in which the last step is replaced. That covers printf,
 * putc and all the rest, and leaves their buffering as it is. */
#pragma once

#include <stdbool.h>

/* Returns false if the tables are not as expected. Call it while there is one thread. */
bool streams_hook(void);

/* Counts what exit is about to write, which happens after the recording has ended. */
void streams_count_pending(void);
