/* One hot loop calls a plug-in, which is then replaced by another at the same address. */
#include <dlfcn.h>
#include <stdio.h>

#ifdef STEP
long STEP(long value);

long STEP(long value)
{
    return value + AMOUNT;
}
#else
__attribute__((noinline)) static long repeat(long (*step)(long))
{
    long value = 0;
    for (int round = 0; round < 100000; round++)
        value = step(value);
    return value;
}

int main(int count, char **arguments)
{
    void *first = NULL;
    for (int index = 1; index + 1 < count; index += 2) {
        void *library = dlopen(arguments[index], RTLD_NOW);
        void *step = dlsym(library, arguments[index + 1]);
        first = first ? first : step;
        printf("%ld %s\n", repeat((long (*)(long))step), step == first ? "same" : "elsewhere");
        dlclose(library);
    }
    return 0;
}
#endif
