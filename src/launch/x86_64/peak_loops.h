/* Loops that do nothing but arithmetic, or nothing but move data, as fast as a processor can. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum {
    OPERATIONS_PER_ROUND = 24, /* In each lane. */
    STREAM_ALIGNMENT = 256,
};

typedef void arithmetic_loop(uint64_t rounds);
/* `size` and the addresses are multiples of STREAM_ALIGNMENT. */
typedef void stream_loop(char *first, const char *second, const char *third, size_t size);

struct peak_loops {
    unsigned vector_bits;
    arithmetic_loop *vector, *scalar; /* In double precision. */
    stream_loop *read, *update;       /* These use only the first array. */
    stream_loop *triad;               /* Writes the first, and reads the others. */
};

/* Those with this processor's widest vectors. */
struct peak_loops widest_peak_loops(void);
