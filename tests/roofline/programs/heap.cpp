// Reads memory that was got in each of several ways. Block number k is read k times.
#include <cstdlib>
#include <sys/mman.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>
#include <vector>

constexpr long LENGTH = 16384, BYTES = LENGTH * sizeof(double), LINE = 8;

static double total;

__attribute__((noipa)) static void sweep(const double *values, int times)
{
    double sum = 0;
    for (int time = 0; time < 10 * times; time++)
        for (long i = 0; i < LENGTH; i++)
            sum += values[i];
    total += sum;
}

struct Node {
    Node *next;
    double padding[LINE];
};

__attribute__((noipa)) static void walk(const Node *node)
{
    for (; node; node = node->next)
        total++;
}

__attribute__((noipa)) static double *make_array()
{
    void *memory = calloc(LENGTH, sizeof(double));
    if (!memory)
        abort();
    return static_cast<double *>(memory);
}

// NOLINTBEGIN(misc-non-private-member-variables-in-classes)
struct Field {
    explicit Field(long length) : values(length)
    {
    }
    std::vector<double> values;
};

struct Model {
    explicit Model(long length)
        : sea(length), //
          raw(new double[length]())
    {
    }
    Field sea;
    double *raw;
};
// NOLINTEND(misc-non-private-member-variables-in-classes)

static void use_members()
{
    Model model(LENGTH);
    Field air(LENGTH);
    sweep(model.sea.values.data(), 1);
    sweep(air.values.data(), 2);
    sweep(model.raw, 3);
    delete[] model.raw;
}

int main()
{
    std::vector<double> vector(LENGTH);
    sweep(vector.data(), 1);
    double *wrapped = make_array();
    sweep(wrapped, 2);
    free(wrapped);
    double *reused = make_array();
    sweep(reused, 3);
    double *grown = static_cast<double *>(realloc(reused, 40 * BYTES));
    sweep(grown, 4);
    double *aligned;
    if (posix_memalign(reinterpret_cast<void **>(&aligned), 64, BYTES) != 0)
        return 1;
    for (long i = 0; i < LENGTH; i++)
        aligned[i] = 1;
    std::thread([=] { sweep(aligned, 5); }).join();
    void *mapped = mmap(nullptr, BYTES, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (fork() == 0) {
        sweep(static_cast<double *>(mapped), 6);
        _exit(0);
    }
    wait(nullptr);

    use_members();

    Node *lists[2] = {};
    for (long i = 0; i < LENGTH / LINE; i++) {
        Node *odd = new Node{lists[0], {}};
        Node *even = new Node{lists[1], {}};
        lists[0] = odd;
        lists[1] = even;
    }
    for (int time = 0; time < 30; time++)
        walk(lists[time % 3 > 0]);
    return 0;
}
