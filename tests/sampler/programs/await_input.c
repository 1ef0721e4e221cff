#include <stdio.h>

int main(void)
{
    while (getchar() != EOF) {
    }
    return puts("ran") < 0;
}
