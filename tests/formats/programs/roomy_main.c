/* Its main has a frame larger than any copy of the stack. */
#include "../../work.h"

int main(void)
{
    volatile char room[100000];
    room[0] = 0;
    multiply(100000000);
    return room[0];
}
