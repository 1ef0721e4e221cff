/* One function that writes at the same line of two files, as with Fortran's INCLUDE. */
#include <fcntl.h>
#include <unistd.h>

int main(void)
{
    int file = open("out", O_WRONLY | O_CREAT, 0600);
#line 7 "first.inc"
    long written = write(file, "a", 1);
#line 7 "second.inc"
    written += write(file, "bc", 2);
    return written != 3;
}
