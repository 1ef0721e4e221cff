/* late SECONDS: allocates and writes, sleeps that long, and then does more of both. */
#include <fcntl.h>
#include <unistd.h>

#include "../../work.h"

static char *volatile block;

int main(int count, char **arguments)
{
    int file = open("results", O_WRONLY | O_CREAT, 0600);
    block = malloc(2000000);
    CHECK(count == 2 && write(file, block, 2000) == 2000);
    sleep((unsigned)atoi(arguments[1]));
    free(block);
    block = malloc(5000000);
    return write(file, block, 5000) != 5000;
}
