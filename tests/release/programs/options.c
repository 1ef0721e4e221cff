/* Recorded in the stored profiles with --memory, --io and --locks: in the phase "output" it holds
 * 4 MB, writes them to a file, and makes one thread wait for a mutex. */
#include <pthread.h>

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "../../../include/sonde.h"

static pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;

static void *pass(void *unused)
{
    pthread_mutex_lock(&gate);
    pthread_mutex_unlock(&gate);
    return unused;
}

int main(void)
{
    sonde_phase("output");
    char *field = calloc(4000000, 1);
    FILE *file = fopen("field.bin", "w");
    fwrite(field, 1, 4000000, file);
    fclose(file);
    pthread_t thread;
    pthread_mutex_lock(&gate);
    pthread_create(&thread, NULL, pass, NULL);
    usleep(100000);
    pthread_mutex_unlock(&gate);
    pthread_join(thread, NULL);
    free(field);
}
