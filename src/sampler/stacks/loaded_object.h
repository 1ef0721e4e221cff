/* Finds the ELF object that holds an address, in this process or another, by reading the dynamic
 * linker's list without its lock. A list that changes meanwhile makes the search fail, never fault.
 * Safe at signal time. */
#pragma once

#include <limits.h>

#include "recording/records.h"
#include "sampler/unwind/unwind.h"

/* Where a process's objects are to be found. */
struct object_roots {
    uintptr_t first_link; /* The program's link_map. */
    uintptr_t program_header;
    uintptr_t vdso_header;
    uintptr_t sampler_code;
    uint32_t initial_count; /* How many were loaded at the start, and so can never be unloaded. */
};

enum {
    BUILD_ID_LIMIT = 64
};

struct loaded_object {
    struct unwind_module code; /* All but its id. */
    enum module_kind kind;
    bool can_be_unloaded;
    uintptr_t header;
    size_t first_mapping_size;
    size_t file_extent; /* Up to the end of the section headers. */
    uintptr_t link;
    uintptr_t name;
    uint32_t name_checksum;
    uint32_t build_id_size;
    uintptr_t build_id_address;
    uint8_t build_id[BUILD_ID_LIMIT];
};

bool loaded_object_find(int pid, const struct object_roots *roots, uintptr_t pc,
                        struct loaded_object *object);

/* False once it has been unloaded, whatever took its place. */
bool loaded_object_is_present(int pid, const struct loaded_object *object);

/* An absolute path, even if the object was loaded by a relative one; empty if there is none. */
void loaded_object_path(int pid, const struct loaded_object *object, char path[PATH_MAX]);
