/* Preloaded, it gives `main` the same environment and the same place within a page of stack under
 * any tool. A first level's sets depend on nothing but places within pages. */
#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>

enum {
    PAGE = 4096
};

typedef int main_function(int, char **, char **);
typedef int start_function(main_function *, int, char **, void *, void *, void *, void *);

static main_function *real_main;

static int aligned_main(int count, char **arguments, char **environment)
{
    static const char *const of_tools[] = {"LD_PRELOAD",        "LD_LIBRARY_PATH",   "VALGRIND_LIB",
                                           "VALGRIND_LAUNCHER", "GLIBCPP_FORCE_NEW", "GLIBCXX_FORCE_NEW", "_"};
    for (unsigned index = 0; index < sizeof of_tools / sizeof *of_tools; index++)
        unsetenv(of_tools[index]);
    volatile char padding[(uintptr_t)__builtin_frame_address(0) % PAGE + 1];
    padding[0] = 0;
    return real_main(count, arguments, environment) + padding[0];
}

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
int __libc_start_main(main_function *main, int count, char **arguments, void *first, void *second,
                      void *third, void *stack_end)
{
    real_main = main;
    start_function *start = (start_function *)dlsym(RTLD_NEXT, "__libc_start_main");
    return start(aligned_main, count, arguments, first, second, third, stack_end);
}
