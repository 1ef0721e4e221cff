// A plug-in whose operator new gives blocks that begin with MARK.
#include <cstddef>

#ifndef MARK
#define MARK 0
#endif

void *operator new(std::size_t)
{
    static int block = MARK;
    return &block;
}

void operator delete(void *) noexcept
{
}
void operator delete(void *, std::size_t) noexcept
{
}

extern "C" int mark()
{
    void *(*volatile allocate)(std::size_t) = operator new;
    return *static_cast<int *>(allocate(sizeof(int)));
}
