#include "profile/markers.h"

#include <glib.h>
#include <string.h>

#include "recording/records.h"

static const char *const names[] = {
    [MARKER_UNKNOWN_CODE] = "[unknown]",
    [MARKER_INCOMPLETE_STACK] = "[incomplete stack]",
    [MARKER_UNATTRIBUTED] = "[not sampled]",
    [MARKER_BLOCKED] = "[blocked]",
    [MARKER_OPENMP_WAIT] = "[OpenMP wait]",
    [MARKER_OPENMP_IDLE] = "[OpenMP idle]",
    [MARKER_OPENMP_LOCK_WAIT] = "[OpenMP lock wait]",
    [MARKER_SKIPPED_FRAMES] = "[skipped frames]",
    [MARKER_LOADING] = "[loading]",
    [MARKER_OPENMP_RUNTIME] = "[OpenMP runtime]",
    [MARKER_OPENMP_FORK] = "[OpenMP fork]",
    [MARKER_KERNEL] = "[kernel]",
    [MARKER_CUT_STACK] = "[stack cut]",
    [MARKER_IDLE] = "[idle]",
    [MARKER_MERGED_CALLS] = "[merged calls]",
};

const char *marker_name(uint64_t marker)
{
    return marker < G_N_ELEMENTS(names) && names[marker] ? names[marker]
                                                         : names[MARKER_UNKNOWN_CODE];
}

uint64_t marker_named(const char *name)
{
    for (size_t marker = 0; name[0] == '[' && marker < G_N_ELEMENTS(names); marker++) {
        if (names[marker] && strcmp(names[marker], name) == 0)
            return marker;
    }
    return 0;
}
