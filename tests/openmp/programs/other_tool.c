/* An OMPT tool that says it was asked, and declines. */
#include <stdio.h>

void *ompt_start_tool(unsigned version, const char *runtime)
{
    (void)version, (void)runtime;
    puts("started");
    return NULL;
}
