/* The executable behind a gmon file. The file has no build id, so this is also what judges whether
 * its addresses can be this program's. */
#pragma once

#include "profile/profile.h"
#include "symbols/binary.h"

struct gmon_program {
    struct binary *binary;
    uint32_t module;
    unsigned pointer_size;
    uint64_t code_start;
    uint64_t code_end;
};

/* Adds the program to the profile as a module. */
bool gmon_program_init(struct gmon_program *program, struct profile *profile, const char *path,
                       GError **error);
void gmon_program_deinit(struct gmon_program *program);

/* Whether a histogram that ends there is the one that the C library makes for this program. */
bool gmon_program_ends_at(const struct gmon_program *program, uint64_t end);

/* Whether a call returns to `address`, as that of mcount does in each counted function. */
bool gmon_program_returns_to(const struct gmon_program *program, uint64_t address);

/* The file rounds a caller's address down. Gives an address within the call that it stands for. */
uint64_t gmon_program_call_site(const struct gmon_program *program, uint64_t rounded,
                                uint64_t callee);
