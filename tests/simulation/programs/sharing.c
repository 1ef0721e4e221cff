/* One thread writes an array that fits in the last level, and then another reads it. */
#include <pthread.h>

enum {
    LINES = 4096,
    LINE_SIZE = 64
};

static _Alignas(LINE_SIZE) volatile char lines[LINES][LINE_SIZE];

static void *reader(void *unused)
{
    for (int line = 0; line < LINES; line++)
        (void)lines[line][0];
    return unused;
}

int main(void)
{
    for (int line = 0; line < LINES; line++)
        lines[line][0] = 1;
    pthread_t thread;
    return pthread_create(&thread, NULL, reader, NULL) || pthread_join(thread, NULL);
}
