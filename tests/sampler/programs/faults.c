/* Causes 30,000 page faults in one function and 10,000 in another. */
#include <sys/mman.h>

#include "../../work.h"

ALWAYS_INLINE void touch(size_t pages)
{
    const size_t page_size = 4096;
    char *memory =
        mmap(NULL, pages * page_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(memory, pages * page_size, MADV_NOHUGEPAGE);
    for (size_t page = 0; page < pages; page++)
        ((volatile char *)memory)[page * page_size] = 1;
    CHECK(munmap(memory, pages * page_size) == 0);
}

DISTINCT static void touch_many(void)
{
    touch(30000);
}

DISTINCT static void touch_few(void)
{
    touch(10000);
}

int main(void)
{
    touch_many();
    touch_few();
}
