/* Each loop's samples land in code that the line does not name. */
#include <pthread.h>
#include <stdlib.h>
#include <time.h>

#include "../../../include/sonde.h"

#define FOR_A_WHILE(statement)                                                                     \
    for (clock_t end = clock() + CLOCKS_PER_SEC / 8; clock() < end;)                               \
        for (int step = 0; step < 5000; step++)                                                    \
    statement

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static void *volatile block;

__attribute__((noinline)) static void zero(void)
{
    block = calloc(1, 50000); /* the zeroing */
    free(block);
}

__attribute__((noinline)) static void take_turn(void)
{
    pthread_mutex_lock(&mutex);
    pthread_mutex_unlock(&mutex); /* the unlocking */
    block = NULL;
}

int main(void)
{
    block = malloc(1);
    FOR_A_WHILE(zero());
    FOR_A_WHILE(take_turn());
    FOR_A_WHILE(sonde_phase(step % 2 ? "odd" : "even")); /* the marking */
    return 0;
}
