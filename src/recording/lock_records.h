/* Waits for mutexes. docs/internals/format/locks.md is the specification. */
#pragma once

#include "recording/records.h"

enum lock_record {
    RECORD_LOCK_WAITS = RECORD_FAMILY_LOCKS,
    RECORD_OPEN_LOCK_WAITS = RECORD_FAMILY_LOCKS + 1,
};

enum lock_access {
    LOCK_MUTEX,
    LOCK_READ,
    LOCK_WRITE,
    LOCK_ACCESS_COUNT,
};
