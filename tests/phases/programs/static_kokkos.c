/* Finds its tool as a statically linked Kokkos does, since version 3.7. */
#include <dlfcn.h>

#include "../../work.h"

DEFINE_WORK(inside, 0.04)

int main(void)
{
    void *tool = dlopen(getenv("KOKKOS_TOOLS_LIBS"), RTLD_NOW | RTLD_GLOBAL);
    ((void (*)(const char *))dlsym(tool, "kokkosp_push_profile_region"))("region");
    inside();
    ((void (*)(void))dlsym(tool, "kokkosp_pop_profile_region"))();
}
