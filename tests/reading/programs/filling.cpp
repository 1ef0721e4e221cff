// All of its time is in a constructor.
#include <vector>

int main(int count, char **)
{
    std::vector<double> values(1000000 * static_cast<unsigned>(count), 1.0);
    return values[static_cast<unsigned>(count)] == 1.0 ? 0 : 1;
}
