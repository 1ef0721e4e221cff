// Each block has its own number of MiB. The last two come through a wrapper.
#include "members.h"

#include <cstdlib>

Defaults::Defaults(long size)
    : listed(size), //
      count(size)
{
}

Reordered::Reordered(long size) : second(size + MIB), first(size) // NOLINT
{
}

Holder::Holder(long size) : own(size)
{
}

template <class T> static T *use(T *block)
{
    asm volatile("" : "+r"(block) : : "memory");
    return block;
}

__attribute__((noinline)) static void *get(long size)
{
    void *memory = malloc(size); // wrapper
    use(memory);
    return memory;
}

int main(int one, char **)
{
    Defaults defaults(3 * MIB * one);
    Reordered reordered(4 * MIB * one);
    Holder holder(6 * MIB * one);
    Ready ready;
    void *wind = get(8 * MIB);
    void *rain = get(9 * MIB);
    use(&defaults), use(&reordered), use(&holder), use(&ready);
    free(wind);
    free(rain);
}
