/* Embeds Python: loads the library argv[1], and runs it with the arguments after that. */
#include <dlfcn.h>
#include <stddef.h>

int main(int count, char **arguments)
{
    void *library = dlopen(arguments[1], RTLD_NOW | RTLD_GLOBAL);
    int (*run)(int, char **) = library ? dlsym(library, "Py_BytesMain") : NULL;
    return run ? run(count - 1, arguments + 1) != 0 : 2;
}
