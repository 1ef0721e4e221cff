/* Runs one step for each line of input, and answers when it is done. */
#include <stdio.h>

static volatile int sink;

static void step(void)
{
    for (int round = 0; round < 100; round++)
        sink++;
}

static int await_line(void)
{
    puts("ready");
    fflush(stdout);
    return getchar();
}

int main(void)
{
    while (await_line() != EOF)
        step();
    return 0;
}
