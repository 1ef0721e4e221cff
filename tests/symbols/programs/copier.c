/* Spends its time in the memcpy that the C library picks for this processor. */
#include <stdlib.h>
#include <string.h>

static char from[1 << 16], to[1 << 16];

int main(int argc, char **argv)
{
    volatile size_t size = sizeof to;
    for (long left = argc > 1 ? atol(argv[1]) : 0; left > 0; left--) {
        from[0] = (char)left;
        memcpy(to, from, size); /* the copy */
    }
    return to[1];
}
