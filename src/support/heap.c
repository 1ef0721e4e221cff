#include "support/heap.h"

#include <glib.h>
#include <limits.h>
#include <malloc.h>

#include "base/id_map.h"

/* No huge pages: in a virtual machine, they come from memory that the host has taken back, and
 * take several times longer to touch than small ones. */
void heap_expect_large_arrays(void)
{
    enum {
        GROWTH = 4 << 20
    };
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TRIM_THRESHOLD, INT_MAX);
    mallopt(M_TOP_PAD, GROWTH);
    mallopt(M_ARENA_MAX, 1);
}

void heap_return_large_arrays(void)
{
    enum {
        LARGE = 1 << 20
    };
    mallopt(M_MMAP_MAX, INT_MAX);
    mallopt(M_MMAP_THRESHOLD, LARGE);
}

/* Fresh pages for each of thousands of maps, and again each time one grows, would cost more than
 * all their look-ups. GLib stops with a message when memory runs out, so no caller need check. */
void *id_map_allocate(size_t size)
{
    /* Not calloc: a fresh page that is read and then written faults twice. */
    return memset(g_malloc(size), 0, size);
}

void id_map_release(void *memory, size_t size)
{
    (void)size;
    g_free(memory);
}
