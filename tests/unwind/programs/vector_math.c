/* libmvec's slow paths for special values describe their frames with long expressions. */
#include <immintrin.h>

__m256d _ZGVdN4vv_pow(__m256d, __m256d);
__m256d _ZGVdN4v_log(__m256d);

volatile __m256d sink;

void workload(void)
{
    __m256d values = {2.0, -1.0, 0.0, 1e308};
    sink = _ZGVdN4vv_pow(values, values);
    sink = _ZGVdN4v_log(values);
}
