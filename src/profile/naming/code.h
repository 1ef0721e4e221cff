/* The machine code behind a profile's addresses: from the copy saved in the profile, or else from
 * the binary if that is still the one that ran. Results live as long as the profile, and nothing
 * here adds to the model. Decode with symbols/instruction.h. Not thread-safe. */
#pragma once

#include "profile/profile.h"

/* One stretch of a function's code, as its symbol or unwind entry bounds it. A function has
 * several if it was cloned or split. */
struct code_extent {
    uint64_t start;
    uint64_t end;
    uint32_t module;
    const char *symbol; /* NULL if it was stripped. */
};

/* Returns false if nothing is known about `address`. */
bool profile_extent_at(const struct profile *profile, uint32_t module, uint64_t address,
                       struct code_extent *extent);

/* With its flags if the debug information has them; or NULL. */
const char *profile_compiler_at(const struct profile *profile, uint32_t module, uint64_t address);

/* The bytes from `address` on, to the end of its extent or further. Empty if they are not at hand,
 * or are for another architecture. Also serves the constants that code with cost loads. */
struct byte_span profile_code(const struct profile *profile, uint32_t module, uint64_t address);

/* Exactly the bytes of `extent`, or none. */
struct byte_span profile_extent_code(const struct profile *profile,
                                     const struct code_extent *extent);

/* Interned in the profile. Unknown parts are NULL or 0. */
struct code_line {
    const char *function;
    const char *file;
    uint32_t line;
};

/* The source line of any instruction, with or without cost. With `outermost`, inlined code gives
 * the line of its call in the real function. */
struct code_line profile_line_at(const struct profile *profile, uint32_t module, uint64_t address,
                                 bool outermost);

/* Its line in the real function, and then in each that is inlined there. Returns how many, up to
 * `limit`. */
uint32_t profile_inlined_lines(const struct profile *profile, uint32_t module, uint64_t address,
                               struct code_line *lines, uint32_t limit);

/* The symbol that the call or tail call covering `address` names, also through the PLT or GOT:
 * "pow", "_ZGVdN4vv_pow". NULL if unknown or indirect. */
const char *profile_called_symbol(const struct profile *profile, uint32_t module, uint64_t address);
