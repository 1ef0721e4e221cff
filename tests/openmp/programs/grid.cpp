#include <cstdio>

namespace mesh
{
template <typename Number> struct Grid {
    __attribute__((noinline)) Number sum(Number size) const
    {
        Number total = 0;
#pragma omp parallel for reduction(+ : total) num_threads(2)
        for (Number i = 0; i < size; i++)
            total += i;
        return total;
    }
};
} // namespace mesh

int main()
{
    std::printf("%ld\n", mesh::Grid<long>{}.sum(100));
}
