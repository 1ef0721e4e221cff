/* Spends its time inside the C library, several calls below its own code. */
#include <stdlib.h>

enum {
    COUNT = 20000
};

static char words[COUNT][4];

static int compare(const void *left, const void *right)
{
    return *(const char *)left - *(const char *)right;
}

int main(void)
{
    for (int index = 0; index < COUNT; index++)
        words[index][0] = (char)(index * 37);
    qsort(words, COUNT, sizeof *words, compare); /* the sort */
    return words[0][0] > words[1][0];
}
