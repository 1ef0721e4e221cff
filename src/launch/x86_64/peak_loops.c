#include "launch/x86_64/peak_loops.h"

arithmetic_loop fused_512, fused_256, fused_scalar, plain_256, plain_128, plain_scalar;
stream_loop read_512, update_512, triad_512, read_256, update_256, triad_256;
stream_loop read_128, update_128, triad_128;

struct peak_loops widest_peak_loops(void)
{
    if (__builtin_cpu_supports("avx512f"))
        return (struct peak_loops){512, fused_512, fused_scalar, read_512, update_512, triad_512};
    if (__builtin_cpu_supports("fma"))
        return (struct peak_loops){256, fused_256, fused_scalar, read_256, update_256, triad_256};
    if (__builtin_cpu_supports("avx"))
        return (struct peak_loops){256, plain_256, plain_scalar, read_256, update_256, triad_256};
    return (struct peak_loops){128, plain_128, plain_scalar, read_128, update_128, triad_128};
}
