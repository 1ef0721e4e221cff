/* Works while its unwind tables cannot be read, as when the file server has lost its file. */
#include <stdint.h>
#include <sys/mman.h>

#include "../../work.h"

extern const char __GNU_EH_FRAME_HDR[];

int main(void)
{
    enum {
        PAGE = 4096
    };
    void *page = (void *)((uintptr_t)__GNU_EH_FRAME_HDR & -PAGE);
    CHECK(mprotect(page, PAGE, PROT_NONE) == 0);
    multiply(30000000);
    CHECK(mprotect(page, PAGE, PROT_READ) == 0);
    puts("done");
}
