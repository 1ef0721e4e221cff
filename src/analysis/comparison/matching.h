/* Finds the functions of one profile in another, which may be of another build. */
#pragma once

#include "analysis/view/view.h"

/* The length of "libblas" in libblas.so.3.11 and libblas-3.9.so. */
size_t module_stem_length(const char *name);

/* For each function id of `left`, its partner in `right` or NO_ID. No two have the same partner. */
uint32_t *match_functions(const struct view *left, const struct view *right);
