/* brief_lives COUNT: that many threads, and as many processes, each shorter than a sample. */
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../../work.h"

static void *live_briefly(void *unused)
{
    work(0.001);
    return unused;
}

int main(int count, char **arguments)
{
    CHECK(count == 2);
    int lives = atoi(arguments[1]);
    for (int life = 0; life < lives; life++) {
        pthread_t thread;
        CHECK(pthread_create(&thread, NULL, live_briefly, NULL) == 0);
        pid_t child = fork();
        if (child == 0) {
            live_briefly(NULL);
            _exit(0);
        }
        CHECK(waitpid(child, NULL, 0) == child && pthread_join(thread, NULL) == 0);
    }
    printf("threads %f\n", seconds_on(CLOCK_PROCESS_CPUTIME_ID) + 0.001 * lives);
}
