// Four threads take turns at a mutex, which one function holds for nearly all the time.
#include <chrono>
#include <cstdio>
#include <mutex>
#include <thread>
#include <vector>

namespace
{
using Clock = std::chrono::steady_clock;
std::mutex table_lock;
std::chrono::duration<double> waited;

[[gnu::noinline]] void rebuild()
{
    auto start = Clock::now();
    std::lock_guard<std::mutex> guard(table_lock);
    waited += Clock::now() - start;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
}

[[gnu::noinline]] void lookup()
{
    auto start = Clock::now();
    std::lock_guard<std::mutex> guard(table_lock);
    waited += Clock::now() - start;
}
} // namespace

int main()
{
    std::vector<std::thread> threads;
    threads.reserve(4);
    for (int count = 0; count < 4; count++) {
        threads.emplace_back([] {
            for (int step = 0; step < 30; step++) {
                rebuild();
                lookup();
            }
        });
    }
    for (auto &thread : threads)
        thread.join();
    std::printf("%f\n", waited.count());
}
