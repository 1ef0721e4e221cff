/* Frees blocks that malloc must join with their neighbours, and touches no file. */
#include <stdlib.h>
#include <time.h>

enum {
    BLOCKS = 4096
};

int main(void)
{
    static void *blocks[BLOCKS];
    for (unsigned random = 1; clock() < CLOCKS_PER_SEC / 4;) {
        for (int step = 0; step < BLOCKS; step++) {
            random = random * 1103515245 + 12345;
            void **block = &blocks[(random >> 8) % BLOCKS];
            free(*block);
            *block = malloc(2048 + (random >> 20));
        }
    }
    return 0;
}
