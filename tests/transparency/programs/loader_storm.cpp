// Each thread spends its time under a lock that a careless unwinder would want too.
#include <dlfcn.h>
#include <execinfo.h>

#include <stdexcept>
#include <thread>
#include <vector>

#include "../../work.h"

static const char *plugin_path;

DISTINCT static void throw_and_catch()
{
    try {
        throw std::runtime_error("expected");
    } catch (const std::runtime_error &error) {
        CHECK(error.what()[0] == 'e');
    }
}

DISTINCT static void trace()
{
    void *frames[32];
    CHECK(backtrace(frames, 32) > 2);
}

DISTINCT static void load_and_unload()
{
    void *plugin = dlopen(plugin_path, RTLD_NOW);
    CHECK(plugin);
    CHECK(reinterpret_cast<int (*)(int)>(dlsym(plugin, "plugin_work"))(0) == 1);
    dlclose(plugin);
}

DISTINCT static void allocate()
{
    for (size_t size = 16; size < 1 << 20; size *= 3) {
        void *volatile block = malloc(size);
        free(block);
    }
}

int main(int, char **arguments)
{
    plugin_path = arguments[1];
    const double seconds = atof(arguments[2]);
    std::vector<std::thread> threads;
    for (auto *task : {throw_and_catch, trace, load_and_unload, load_and_unload, allocate}) {
        threads.emplace_back([=] {
            while (seconds_on(CLOCK_THREAD_CPUTIME_ID) < seconds)
                task();
        });
    }
    for (auto &thread : threads)
        thread.join();
    puts("done");
}
