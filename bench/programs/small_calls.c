/* Prints the nanoseconds that one small write takes. */
#include <fcntl.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum {
    CALLS = 2 * 1000 * 1000
};

int main(void)
{
    int descriptor = open("/dev/null", O_WRONLY);
    clock_t start = clock();
    for (int call = 0; call < CALLS; call++) {
        if (write(descriptor, "", 1) != 1)
            return 1;
    }
    printf("%f\n", 1e9 * (double)(clock() - start) / CLOCKS_PER_SEC / CALLS);
}
