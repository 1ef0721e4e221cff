/* The static variables of a profile's modules: as saved in the profile, or else from the binary. */
#pragma once

#include "profile/profile.h"
#include "symbols/variables.h"

/* Has profile_symbolize save them with the module's other names. */
void profile_want_variables(struct profile *profile, uint32_t module);

/* Never NULL; lives as long as the profile. One thread at a time for each module. */
const struct variable_table *profile_variables(const struct profile *profile, uint32_t module);
