/* Leads the program from any instruction to detour_reached, and back to that instruction with
 * every register as it was. */
#pragma once

#include <stdint.h>

enum {
    DETOUR_SIZE = 48,
    DETOUR_REACH = 1 << 30,
};

/* Its user defines this, which must take the jump away. */
void detour_reached(uint32_t index);

void detour_make(uint8_t *detour, uint32_t index, const uint8_t *place);

/* The bytes that, at `place`, jump to `target`. */
void detour_make_jump(uint8_t *jump, const uint8_t *place, const uint8_t *target);

/* Replaces that many bytes of code, which other threads may be running. */
void detour_overwrite(uint8_t *place, const uint8_t *bytes);
