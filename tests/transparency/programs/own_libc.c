/* Replaces functions of libc, and counts the calls that come while it makes none itself. */
#include <sys/syscall.h>
#include <unistd.h>

#include "../../work.h"

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

static volatile int is_inside;
static volatile int unexpected_calls;
static _Alignas(16) char heap[1 << 20];
static size_t heap_used;

void *malloc(size_t size)
{
    unexpected_calls += is_inside;
    void *block = heap + heap_used;
    heap_used += (size + 15) & ~(size_t)15;
    return block;
}

void *calloc(size_t count, size_t size)
{
    return malloc(count * size);
}

void free(void *block)
{
    unexpected_calls += is_inside && block;
}

int open(const char *path, int flags, int mode)
{
    unexpected_calls += is_inside;
    return (int)syscall(SYS_open, path, flags, mode);
}

ssize_t write(int descriptor, const void *data, size_t size)
{
    unexpected_calls += is_inside;
    return syscall(SYS_write, descriptor, data, size);
}

void *memcpy(void *to, const void *from, size_t size)
{
    unexpected_calls += is_inside;
    for (size_t index = 0; index < size; index++)
        ((volatile char *)to)[index] = ((const char *)from)[index];
    return to;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

int main(void)
{
    is_inside = 1;
    work(0.3);
    is_inside = 0;
    printf("%d unexpected calls\n", unexpected_calls);
}
