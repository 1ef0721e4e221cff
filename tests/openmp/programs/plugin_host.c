/* Loads each argument as Python would, then calls them all. */
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    void *plugins[argc];
    for (int index = 1; index < argc; index++)
        if (!(plugins[index] = dlopen(argv[index], RTLD_NOW | RTLD_LOCAL)))
            return fprintf(stderr, "%s\n", dlerror());
    for (int index = 1; index < argc; index++)
        printf("%d ", ((int (*)(void))dlsym(plugins[index], "count_team"))());
    return 0;
}
