/* Where an ELF file's functions start and where its PLT stubs are. This is what tells a tail call
 * from a jump. Addresses are the file's own. A zeroed struct knows of none. */
#pragma once

#include "exact/program/elf_file.h"

enum {
    STUB_SECTION_LIMIT = 4,
    OPENMP_ENTRY_COUNT = 19,
    SEARCH_TABLE_HEADER_SIZE = 12,
};

struct address_range {
    uint64_t start;
    uint64_t size;
};

static inline bool range_holds(struct address_range range, uint64_t address)
{
    return address - range.start < range.size;
}

/* A function of an OpenMP runtime that is given code for other threads to run. */
struct openmp_entry {
    const char *name;
    uint8_t body;      /* Which argument that code is. */
    uint8_t data;      /* Which is passed on to it, */
    uint8_t body_data; /* and as which. */
    bool is_task;
};

extern const struct openmp_entry openmp_entries[OPENMP_ENTRY_COUNT];

/* The functions by which a program begins a phase. */
enum phase_call {
    PHASE_CALL_PUSH_REGION,
    PHASE_CALL_POP_REGION,
    PHASE_CALL_CONTROL,
    PHASE_CALL_PROFILED_CONTROL,
    PHASE_CALL_COUNT,
};

struct function_map {
    struct address_range code;
    uint64_t *starts;                  /* One bit for each byte of `code`. */
    struct address_range search_table; /* All of .eh_frame_hdr, if it has the usual encodings. */
    struct address_range stubs[STUB_SECTION_LIMIT];
    uint64_t openmp_addresses[OPENMP_ENTRY_COUNT]; /* 0 for those that it lacks. */
    uint64_t phase_calls[PHASE_CALL_COUNT];        /* Likewise. */
    bool has_openmp;
    bool names_cold_parts; /* It has its full table of symbols. */
};

/* From the unwind table and the symbols, so stripped files and assembly routines both work. */
void function_map_init(struct function_map *map, const struct elf_file *file, const char *path);

bool function_starts_at(const struct function_map *map, uint64_t address);

/* The last start after `low`, up to and including `high`; or else `low`. */
uint64_t last_function_start(const struct function_map *map, uint64_t low, uint64_t high);

static inline bool function_starts_between(const struct function_map *map, uint64_t low,
                                           uint64_t high)
{
    return last_function_start(map, low, high) > low;
}

bool is_in_stubs(const struct function_map *map, uint64_t address);
