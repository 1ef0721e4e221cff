/* Reads so many bytes four times, one in each line. */
#include <stdlib.h>

int main(int count, char **arguments)
{
    size_t size = strtoul(arguments[count - 1], NULL, 10);
    volatile char *data = calloc(size, 1);
    for (int sweep = 0; sweep < 4; sweep++) {
        for (size_t offset = 0; offset < size; offset += 64)
            (void)data[offset];
    }
    free((void *)data);
    return 0;
}
