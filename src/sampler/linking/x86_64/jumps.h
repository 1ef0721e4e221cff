/* Jumps that are written into running code. */
#pragma once

#include <stdint.h>

enum {
    JUMP_REACH = 1 << 30
};

/* The bytes that, at `place`, jump to `target`. */
void make_jump(uint8_t *jump, const uint8_t *place, const uint8_t *target);

/* Replaces that many bytes of code, which other threads may be running. */
void store_running_code(uint8_t *place, const uint8_t *bytes);
