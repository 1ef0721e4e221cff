/* Zeroed memory straight from the kernel. Safe in a signal handler, and apart from the
 * program's heap. Pages cost nothing until they are touched. */
#pragma once

#include <stddef.h>

/* Returns NULL when the kernel refuses. */
void *pages_allocate(size_t size);
/* The same, for pages that will all be read and then written, which would fault twice. */
void *pages_allocate_present(size_t size);

enum {
    PREFAULT_BYTES = 128 << 10
};

/* Makes PREFAULT_BYTES from `offset` on present, if they lie within `size`. */
void pages_prefault(void *pages, size_t size, size_t offset);

/* For pages that fill from their start, when the used part has grown from `before` to `after`.
 * The kernel gives a stretch of pages at once for little over half of what their faults cost. */
static inline void pages_prefault_growth(void *pages, size_t size, size_t before, size_t after)
{
    if (before / PREFAULT_BYTES != after / PREFAULT_BYTES)
        pages_prefault(pages, size, after - after % PREFAULT_BYTES);
}

/* May move the block; `pages` may be NULL. On failure returns NULL and leaves the block alone. */
void *pages_resize(void *pages, size_t old_size, size_t new_size);

void pages_free(void *pages, size_t size);
