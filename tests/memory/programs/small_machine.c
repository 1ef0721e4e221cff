/* Preloaded, it says that the machine has 150 MB. */
#include <unistd.h>

long __sysconf(int name); // NOLINT(bugprone-reserved-identifier): glibc's other name for it.

long sysconf(int name)
{
    return name == _SC_PHYS_PAGES ? 150000000 / __sysconf(_SC_PAGESIZE) : __sysconf(name);
}
