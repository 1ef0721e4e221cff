#include "sampler/process/image.h"

#include "sampler/extension.h"
#include "sampler/kernel.h"

struct image image;

bool is_recorded_process(void)
{
    return image.pid == raw_syscall(SYS_getpid);
}

uint64_t sampler_elapsed(void)
{
    return read_clock(CLOCK_MONOTONIC) - image.monotonic_start;
}
