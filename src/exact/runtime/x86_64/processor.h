/* The program's state beyond its general registers: vector registers and the %fs base. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    VECTOR_STATE_LIMIT = 16 << 10,
    VECTOR_STATE_ALIGNMENT = 64,
};

extern bool has_bmi2;

/* Gives up on a processor that lacks what the engine needs. */
void processor_init(void);

/* Zydis, and the C library below it, may be called only between these. They keep the program's
 * vector registers and lend it the engine's own %fs. The translator lock must be held.
 * Either does nothing when it is called again. */
void library_calls_begin(void);
void library_calls_end(void);

/* A new program starts with no thread pointer and with clean vector registers. */
void processor_reset(void);

/* Saves the registers as the kernel does in a signal frame, and returns the size. */
size_t vector_state_save(uint8_t area[VECTOR_STATE_LIMIT]);
/* From the program's memory; NULL resets them. Returns false if the area is not valid. */
bool vector_state_restore(const void *area);
