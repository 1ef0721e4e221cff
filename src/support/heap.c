#include "support/heap.h"

#include <limits.h>
#include <malloc.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/id_map.h"
#include "base/pages.h"

enum {
    EXPECTED_SIZE = 512 << 20
};

void heap_expect_large_arrays(void)
{
    if (!mallopt(M_MMAP_MAX, 0) || !mallopt(M_TRIM_THRESHOLD, INT_MAX) || !mallopt(M_ARENA_MAX, 1))
        return;
    /* Growing the heap once gives one range to advise on; untouched, it costs nothing. */
    void *block = NULL;
    if (posix_memalign(&block, (size_t)getpagesize(), EXPECTED_SIZE) == 0)
        pages_prefer_huge(block, EXPECTED_SIZE);
    free(block);
}

/* Fresh pages for each of thousands of maps, and again each time one grows, would cost more than
 * all their look-ups. */
void *id_map_allocate(size_t size)
{
    return calloc(1, size);
}

void id_map_release(void *memory, size_t size)
{
    (void)size;
    free(memory);
}
