/* Zeroed memory straight from the kernel. Safe in a signal handler, and apart from the
 * program's heap. Pages cost nothing until they are touched. */
#pragma once

#include <stddef.h>

/* Returns NULL when the kernel refuses. */
void *pages_allocate(size_t size);
/* The same, for pages that will all be read and then written, which would fault twice. */
void *pages_allocate_present(size_t size);

/* May move the block; `pages` may be NULL. On failure returns NULL and leaves the block alone. */
void *pages_resize(void *pages, size_t old_size, size_t new_size);

void pages_free(void *pages, size_t size);
