/* Puts the blocks of code that a program generated back together, as modules that can be
 * disassembled. Each holds one window of addresses; where code was overwritten, the window has a
 * module for each version. A zeroed struct is empty. */
#pragma once

#include "profile/profile.h"

enum {
    GENERATED_BLOCK_LIMIT = 4096
};

struct generated_code {
    struct code_window *windows;
    uint32_t window_count;
    struct id_map window_ids;
};

/* Returns the first version that these bytes agree with. */
uint32_t generated_code_add(struct generated_code *code, uint64_t address, struct byte_span bytes);

/* Call it after the last addition. Gives `otherwise` for an address that is near no block. */
uint32_t generated_code_module(struct generated_code *code, struct profile *profile,
                               uint64_t address, uint32_t version, uint32_t otherwise);

void generated_code_deinit(struct generated_code *code);
