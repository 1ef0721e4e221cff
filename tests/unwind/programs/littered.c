/* Frames with gaps that still hold whole chains of return addresses from earlier calls. */
#include <alloca.h>

#define SEPARATE static __attribute__((noinline))

volatile int size = 512, sink;

SEPARATE void touch(volatile char *bytes)
{
    *bytes = 1;
}

SEPARATE void variable(int count)
{
    char bytes[count];
    touch(bytes);
    sink++;
}

SEPARATE void aligned(int count)
{
    _Alignas(64) char bytes[64];
    touch(bytes);
    sink += count;
}

SEPARATE void sometimes_variable(int count)
{
    if (count > 16)
        touch(alloca(count));
    sink++;
}

SEPARATE void grows_in_a_loop(int count)
{
    for (int done = 0; done < count; done += 128)
        touch(alloca(64));
    sink++;
}

/* Each leaves a call of `function` where that function's next frame has its gap. */
#define DETOURS(function)                                                                          \
    SEPARATE void function##_from_afar(int count)                                                  \
    {                                                                                              \
        volatile char distance[96];                                                                \
        distance[0] = 0;                                                                           \
        function(count / 32);                                                                      \
        sink++;                                                                                    \
    }                                                                                              \
    SEPARATE void function##_twice(int count)                                                      \
    {                                                                                              \
        function(count / 32);                                                                      \
        function(count);                                                                           \
    }

DETOURS(variable)
DETOURS(aligned)
DETOURS(sometimes_variable)
DETOURS(grows_in_a_loop)

#define VISITS(function) function##_from_afar, function, function##_twice

static void (*volatile const visits[])(int) = {VISITS(variable), VISITS(aligned),
                                               VISITS(sometimes_variable), VISITS(grows_in_a_loop)};

void workload(void)
{
    for (unsigned index = 0; index < sizeof visits / sizeof *visits; index++)
        visits[index](size);
}
