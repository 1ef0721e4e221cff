/* What the frames that stand for no code are called. */
#pragma once

#include <stdint.h>

const char *marker_name(uint64_t marker);
/* 0 if there is none. */
uint64_t marker_named(const char *name);
