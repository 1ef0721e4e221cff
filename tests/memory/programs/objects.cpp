// Each kind of new, a container, and a new that throws.
#include <cstdint>
#include <cstdio>
#include <new>
#include <vector>

struct alignas(128) Wide {
    char bytes[1280];
};

template <class T> static T *use(T *block)
{
    asm volatile("" : "+r"(block) : : "memory");
    return block;
}

static int handler_calls;

int main()
{
    std::set_new_handler([] {
        handler_calls++;
        std::set_new_handler(nullptr);
    });
    try {
        volatile std::size_t too_much = SIZE_MAX / 4;
        use(new char[too_much]);
    } catch (const std::bad_alloc &) {
        std::printf("caught after %d call of the handler\n", handler_calls);
    }
    std::vector<double> field(1000000); // vector
    use(field.data());
    use(new Wide);                     // aligned
    use(new (std::nothrow) char[300]); // nothrow
    for (int pass = 0; pass < 50000; pass++)
        delete[] use(new int[10]); // loop
}
