/* What sonde memory and the summary both say. */
#pragma once

#include "analysis/memory/heap.h"

/* "412 MB at the peak, in rank 3; mean 380 MB". `sizes` has a row. */
char *describe_resident(const struct profile *profile, const struct sizes *sizes);

/* "400 MB ±1.2 MB at its peak, after 1.2 s; 120 MB of that touched" */
char *describe_heap_peak(const struct profile *profile, const struct heap_analysis *heap);
