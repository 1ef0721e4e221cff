#include "sampler/linking/libc.h"

#include <dlfcn.h>
#include <stdbool.h>

#define FIND(name) functions.name = dlsym(RTLD_NEXT, #name);

const struct libc_functions *libc(void)
{
    static struct libc_functions functions;
    static bool are_found;
    if (!__atomic_load_n(&are_found, __ATOMIC_ACQUIRE)) {
        LIBC_FUNCTIONS(FIND)
        __atomic_store_n(&are_found, true, __ATOMIC_RELEASE);
    }
    return &functions;
}
