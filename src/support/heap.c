#include "support/heap.h"

#include <limits.h>
#include <malloc.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/pages.h"

enum {
    EXPECTED_SIZE = 512 << 20
};

void heap_expect_large_arrays(void)
{
    if (!mallopt(M_MMAP_MAX, 0) || !mallopt(M_TRIM_THRESHOLD, INT_MAX))
        return;
    /* Growing the heap once gives one range to advise on; untouched, it costs nothing. */
    void *block = NULL;
    if (posix_memalign(&block, (size_t)getpagesize(), EXPECTED_SIZE) == 0)
        pages_prefer_huge(block, EXPECTED_SIZE);
    free(block);
}
