/* A library whose work is in the function that -DNAME names. */
#include "../../work.h"

DEFINE_WORK(NAME, 0.05)

void enter(void)
{
    NAME();
    __asm__ volatile("");
}
