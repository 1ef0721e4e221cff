/* Loads the exact engine's records into the model's self costs, call edges and jumps. */
#pragma once

#include "profile/loading/image.h"

extern const struct family_loader count_loader;
