/* Gives every location of a profile its function, file, line and inlined frames. */
#pragma once

#include "profile/profile.h"

void profile_symbolize(struct profile *profile);
