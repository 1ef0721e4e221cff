#include "vendor.h"

__attribute__((noinline)) static void vendor_kernel(long passes)
{
    SPIN(passes);
}

void vendor_work(long passes)
{
    vendor_kernel(passes);
}

void vendor_repeat(void (*callback)(long), long passes, int times)
{
    while (times-- > 0)
        callback(passes);
}
