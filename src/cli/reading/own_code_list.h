/* Says what was taken for own code. */
#pragma once

#include <jansson.h>

#include "profile/profile.h"

/* The paths of its "modules" and source "files". */
json_t *own_code_json(const struct profile *profile);

/* The modules by name, and the sources by folder. */
char *describe_own_code(const struct profile *profile);
