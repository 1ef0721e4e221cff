/* What the frames that stand for no code are called. */
#pragma once

#include <stdint.h>

const char *marker_name(uint64_t marker);
