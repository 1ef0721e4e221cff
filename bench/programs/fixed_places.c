/* Preloaded, it gives the stack and every allocation the same place within a page under any tool.
 * A first level's sets depend on nothing else. Each allocation takes a page or more. */
#include <dlfcn.h>
#include <malloc.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum {
    PAGE = 4096
};

typedef int main_function(int, char **, char **);
typedef int start_function(main_function *, int, char **, void *, void *, void *, void *);

static main_function *real_main;

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
void *malloc(size_t size)
{
    return memalign(PAGE, size);
}

void *calloc(size_t count, size_t size)
{
    void *memory = memalign(PAGE, count * size);
    return memory ? memset(memory, 0, count * size) : NULL;
}

void *realloc(void *old, size_t size)
{
    void *memory = memalign(PAGE, size);
    size_t kept = malloc_usable_size(old);
    if (memory && old)
        memcpy(memory, old, kept < size ? kept : size);
    free(old);
    return memory;
}

int posix_memalign(void **memory, size_t alignment, size_t size)
{
    *memory = memalign(alignment > PAGE ? alignment : PAGE, size);
    return *memory == NULL;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

static int aligned_main(int count, char **arguments, char **environment)
{
    volatile char padding[(uintptr_t)__builtin_frame_address(0) % PAGE + 1];
    padding[0] = 0;
    return real_main(count, arguments, environment) + padding[0];
}

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
int __libc_start_main(main_function *main, int count, char **arguments, void *first, void *second,
                      void *third, void *stack_end)
{
    real_main = main;
    start_function *start = (start_function *)dlsym(RTLD_NEXT, "__libc_start_main");
    return start(aligned_main, count, arguments, first, second, third, stack_end);
}
