// Methods, templates, lambdas, functions with internal linkage and OpenMP regions.
#include <algorithm>
#include <cstdio>
#include <numeric>
#include <vector>

namespace
{
__attribute__((noinline)) double hidden(double x)
{
    return 1 / (x + 1);
}
} // namespace

namespace mesh
{
template <typename T> struct Field : std::vector<T> {
    using std::vector<T>::vector;

    __attribute__((noinline)) T total() const
    {
        return std::accumulate(this->begin(), this->end(), T());
    }
};

template <typename T> __attribute__((noinline)) T largest(Field<T> &field)
{
    std::sort(field.begin(), field.end(), [](T x, T y) { return x > y; });
    return field.front();
}

__attribute__((noinline)) void relax(Field<double> &field)
{
    double *values = field.data();
    int count = static_cast<int>(field.size());
#pragma omp parallel for // first region
    for (int i = 0; i < count; i++)
        values[i] = hidden(values[i]);
#pragma omp parallel for // second region
    for (int i = 0; i < count; i++)
        values[i] += i % 13;
}
} // namespace mesh

int main()
{
    mesh::Field<double> field(2000, 1.0);
    mesh::relax(field);
    std::printf("%g %g\n", mesh::largest(field), field.total());
}
