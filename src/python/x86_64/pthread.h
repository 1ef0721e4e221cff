/* What glibc keeps at the address that pthread_self gives. */
#pragma once

enum {
    PTHREAD_TID = 720,
    /* The values of pthread_setspecific for the first 32 keys, each after a word of its own. */
    PTHREAD_SPECIFICS = 784,
    PTHREAD_SPECIFIC_WORDS = 64,
};
