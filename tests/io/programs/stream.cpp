#include <fstream>

int main()
{
    std::ofstream out("stream.txt");
    for (int line = 0; line < 100; line++)
        out << "123456789" << std::endl; // flushes
}
