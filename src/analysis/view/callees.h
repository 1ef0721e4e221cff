/* Names what a line is charged for as the programmer wrote it. A sampled stack may not: the C
 * library jumps on to inner functions, and sonde's own libraries step in between. */
#pragma once

#include "profile/profile.h"

/* Reads the calls' instructions. It may add functions, so call it before anything is sized by
 * them. */
void find_written_callees(struct profile *profile);

/* What the location `site` calls, where a stack has `function` below it. */
uint32_t written_callee(const struct profile *profile, uint32_t site, uint32_t function);

/* How much a function's name says about a charge. The first that says most on a stack names it. */
enum detail {
    DETAIL_NONE = 1, /* Python's interpreter, whose work is that of the line which it runs. */
    DETAIL_USUAL,
    DETAIL_OPERATION, /* A library_operation, or a function of Python such as NumPy's fft. */
};
enum detail detail_of(const struct profile *profile, const struct function *function);

/* What to show after "in", if that is not the function's bare name; else NULL. */
char *plainer_callee_name(const struct profile *profile, const struct function *callee);
