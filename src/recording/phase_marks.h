/* The ways in which a program begins a phase, as both engines know them. */
#pragma once

#include "recording/period_records.h"

/* include/sonde.h calls posix_fadvise on this descriptor, with a name's address for the offset and
 * its greatest length. Users' sources hold copies of that file, so this never changes. */
#define PHASE_DESCRIPTOR (-0x736f6e64)

/* Kokkos::Profiling::pushRegion(const std::string &) and popRegion(). Such a string begins with
 * the address of its text. */
#define KOKKOS_PUSH_REGION                                                                         \
    "_ZN6Kokkos9Profiling10pushRegionERKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE"
#define KOKKOS_POP_REGION "_ZN6Kokkos9Profiling9popRegionEv"

/* The name of the phase that MPI_Pcontrol begins. */
struct level_name {
    char text[sizeof "level -2147483648"];
};

struct level_name level_name_of(int level);

/* The phases that open regions have interrupted. A zeroed struct is empty. */
struct outer_phases {
    uint32_t depth;
    uint16_t phases[256];
};

void outer_phases_push(struct outer_phases *outer, uint32_t present);
/* Gives `present` if no region is open, or it is nested too deeply. */
uint32_t outer_phases_pop(struct outer_phases *outer, uint32_t present);

/* A place where a function of --phase-at begins, at a file's own addresses. */
struct phase_entry {
    uint64_t address;
    uint64_t patch; /* Where a jump can replace the code soon after; 0 if nowhere. */
    char phase[PHASE_NAME_LIMIT + 1];
};

enum {
    PHASE_ENTRY_LIMIT = 4096 /* In one process. */
};

#define UNREACHED_FINDER_WARNING                                                                   \
    "--phase-at missed some processes, which ran out of the reach of sonde record. On several "    \
    "hosts, use: mpirun sonde record ..."

/* Asks `sonde record`, at the socket `finder`, for the entries in a file, and waits for them.
 * `path` is as the dynamic linker has it. Returns how many fit, or -1 if there is no answer. */
long phase_entries_ask(const char *finder, const char *path, struct phase_entry *entries,
                       size_t room);
