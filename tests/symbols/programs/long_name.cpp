// A method whose symbol is too long for the demangler, as expression templates make them.
#include <utility>

namespace mesh
{
template <class Indexes> struct Stencil {
    __attribute__((noinline)) static int apply(int value)
    {
        return 3 * value;
    }
};
} // namespace mesh

int main(int count, char **)
{
    return mesh::Stencil<std::make_integer_sequence<int, 200>>::apply(count) != 3;
}
