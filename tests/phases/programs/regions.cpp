#include <string>

#include "../../work.h"

// As in Kokkos_Core.hpp, which takes seconds to compile.
namespace Kokkos
{
void initialize(int &count, char **words);
void finalize();
namespace Profiling
{
void pushRegion(const std::string &name);
void popRegion();
} // namespace Profiling
} // namespace Kokkos

DEFINE_WORK(before, 0.04)
DEFINE_WORK(inside, 0.04)
DEFINE_WORK(after, 0.04)

int main(int count, char **words)
{
    Kokkos::initialize(count, words);
    Kokkos::Profiling::pushRegion("outer");
    before();
    Kokkos::Profiling::pushRegion("an inner region with a long name");
    inside();
    Kokkos::Profiling::popRegion();
    after();
    Kokkos::Profiling::popRegion();
    Kokkos::finalize();
}
