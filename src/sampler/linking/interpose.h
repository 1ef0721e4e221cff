/* Standing in for a library's function, and finding the function that was stood in for. */
#pragma once

#include <stdint.h>

/* Marks a definition that the program's calls will reach instead of the library's. The
 * program sees it only while some library has that function; exports.c sees to that. */
#define INTERPOSE __attribute__((visibility("default")))

/* The definition of `name` that the program would reach without the sampler, also in a library
 * that was loaded with RTLD_LOCAL; NULL if there is none. `version` may be NULL for the default.
 * Takes the dynamic linker's lock, so keep the result. Not at signal time. */
void *find_real_function(const char *name, const char *version);

/* The same for a function that the program has called. If there is none, this ends the process
 * as the dynamic linker would have. */
void *require_real_function(const char *name);

/* REAL(write)(descriptor, data, size), for a function with a declaration. */
#define REAL(name) REAL_AS(name, #name)
#define REAL_AS(name, symbol)                                                                      \
    ({                                                                                             \
        static void *found;                                                                        \
        if (!__atomic_load_n(&found, __ATOMIC_RELAXED))                                            \
            __atomic_store_n(&found, find_real_function(symbol, NULL), __ATOMIC_RELAXED);          \
        (__typeof__(&(name)))__atomic_load_n(&found, __ATOMIC_RELAXED);                            \
    })

/* Calls `visit` for each loaded object, and from then on for each that dlopen maps, before any of
 * its code runs. The program's path is empty. There is room for one such function. */
void follow_loaded_objects(void (*visit)(const char *path, uintptr_t bias));
