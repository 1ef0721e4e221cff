// Fills a small vector very often: a new one each time, or with an argument, the same one.
#include <cstdio>
#include <map>
#include <vector>

__attribute__((noinline)) static int fill(std::vector<int> &values, int seed)
{
    values[0] = seed;
    return values[1];
}

int main(int argc, char **)
{
#ifdef MAP
    std::map<int, int> table;
    for (int key = 0; key < 20000; key++)
        table.emplace_hint(table.end(), key, key);
    return table.size() == 0;
#endif
    std::vector<int> kept(4);
    int sum = 0;
    for (int pass = 0; argc == 1 && pass < 10000000; pass++) {
        std::vector<int> fresh(4);
        sum += fill(fresh, pass);
    }
    for (int pass = 0; argc > 1 && pass < 100000000; pass++)
        sum += fill(kept, pass);
    std::printf("%d\n", sum);
}
