/* Spends its time in the way that its argument names. */
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static double processor_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void *compute(void *result)
{
    while (processor_seconds() < 0.25) {
        for (volatile int i = 0; i < 200000; i++)
            continue;
    }
    return result;
}

static void compute_in_threads(int count)
{
    pthread_t threads[4];
    for (int thread = 0; thread < count; thread++)
        pthread_create(&threads[thread], NULL, compute, NULL);
    for (int thread = 0; thread < count; thread++)
        pthread_join(threads[thread], NULL);
}

static void call_the_kernel(void)
{
    static char noise[1 << 16];
    int source = open("/dev/urandom", O_RDONLY);
    while (processor_seconds() < 0.4 && read(source, noise, sizeof noise) > 0)
        continue;
}

static void print_numbers(int as_text)
{
    FILE *sink = fopen("/dev/null", "w");
    for (double value = 0.1; processor_seconds() < 0.2; value *= 1.001) {
        for (int i = 0; i < 1000; i++) {
            if (as_text)
                fprintf(sink, "%.17g\n", value); /* as text */
            else
                fwrite(&value, sizeof value, 1, sink);
        }
    }
    fclose(sink);
}

int main(int argc, char **argv)
{
    const char *how = argc > 1 ? argv[1] : "";
    if (strcmp(how, "sleep") == 0)
        usleep(500000); /* the sleep */
    else if (strcmp(how, "kernel") == 0)
        call_the_kernel();
    else if (strcmp(how, "text") == 0 || strcmp(how, "binary") == 0)
        print_numbers(*how == 't');
    else
        compute_in_threads(strcmp(how, "three") == 0 ? 3 : 1);
    return 0;
}
