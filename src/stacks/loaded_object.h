/* Finds the ELF object that holds an address, in this process or another, by reading the dynamic
 * linker's list without its lock. A list that changes meanwhile makes the search fail, never fault.
 * Safe at signal time. */
#pragma once

#include <limits.h>
#include <sys/stat.h>

#include "recording/records.h"
#include "recording/sampler_protocol.h"
#include "unwind/unwind.h"

enum {
    BUILD_ID_LIMIT = 64
};

struct loaded_object {
    struct unwind_module code; /* All but its id. */
    enum module_kind kind;
    bool can_be_unloaded;
    uintptr_t header;
    uintptr_t constant_end; /* Of the read-only segments that follow the header. */
    uintptr_t data_end;     /* Of its last segment. */
    struct code_range dynamic;
    size_t first_mapping_size;
    size_t file_extent; /* Up to the end of the section headers. */
    uintptr_t link;     /* 0 if it is not on the program's list. */
    uintptr_t name;
    uint32_t name_checksum;
    uint32_t header_id; /* See HEADER_ID_EXTENT. Only without a build id. */
    uint32_t build_id_size;
    uintptr_t build_id_address;
    uint8_t build_id[BUILD_ID_LIMIT];
};

bool loaded_object_find(int pid, const struct object_roots *roots, uintptr_t pc,
                        struct loaded_object *object);

/* Only what the ELF header at that address leads to. */
bool loaded_object_read(int pid, uintptr_t header, struct loaded_object *object);

/* False once it has been unloaded, whatever took its place. */
bool loaded_object_is_present(int pid, const struct loaded_object *object);

/* An absolute path, even if the object was loaded by a relative one; empty if there is none.
 * Returns false if the file has since been deleted or replaced. */
bool loaded_object_path(int pid, const struct loaded_object *object, char path[PATH_MAX]);

/* Of the file at `path`, as the process sees it. Returns 0 or -errno. */
int loaded_object_stat(int pid, const char *path, struct stat *status);
