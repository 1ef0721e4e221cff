/* Loads a.so, b.so and a.so again at one address, by relative paths from a folder that it leaves.
 */
#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

#include "../../work.h"

static void *use_plugin(const char *path, const char *name)
{
    int folder = open(".", O_RDONLY);
    void *plugin = dlopen(path, RTLD_NOW);
    CHECK(plugin && chdir("/") == 0);
    int (*function)(int) = (int (*)(int))dlsym(plugin, name);
    function(200);
    CHECK(dlclose(plugin) == 0 && fchdir(folder) == 0);
    return function;
}

int main(void)
{
    void *first = use_plugin("./a.so", "work_a");
    CHECK(use_plugin("./b.so", "work_b") == first);
    use_plugin("./a.so", "work_a");
}
