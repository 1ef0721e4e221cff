/* Tuning of the C library's allocator. */
#pragma once

/* For a process that is about to make and free many large arrays, and then to exit. Freed memory
 * is kept for reuse, which saves a third of the page faults. */
void heap_expect_large_arrays(void);

/* From now on, large arrays go back to the kernel when freed: a lower peak, but more faults. */
void heap_return_large_arrays(void);
