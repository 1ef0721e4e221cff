/* Names what a line is charged for as the programmer wrote it. A sampled stack may not: the C
 * library jumps on to inner functions, and sonde's own libraries step in between. */
#pragma once

#include "profile/profile.h"

/* Reads the calls' instructions. It may add functions, so call it before anything is sized by
 * them. */
void find_written_callees(struct profile *profile);

/* What the location `site` calls, where a stack has `function` below it. */
uint32_t written_callee(const struct profile *profile, uint32_t site, uint32_t function);

/* What to show after "in", if that is not the function's bare name; else NULL. */
char *plainer_callee_name(const struct profile *profile, const struct function *callee);
