/* Stands for a library such as HDF5, in which a program waits. */
#include <unistd.h>

int store(useconds_t time)
{
    return usleep(time) + 1;
}
