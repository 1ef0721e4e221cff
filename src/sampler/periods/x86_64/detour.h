/* Leads the program from any instruction to detour_reached, and back to that instruction with
 * every register as it was. */
#pragma once

#include <stdint.h>

enum {
    DETOUR_SIZE = 48
};

/* Its user defines this, which must take the jump away. */
void detour_reached(uint32_t index);

void detour_make(uint8_t *detour, uint32_t index, const uint8_t *place);
