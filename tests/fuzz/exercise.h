/* What the fuzz targets share. A parser is safe only if what it accepts can also be analysed. */
#pragma once

#include "formats/input.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Opens `path`, and runs the analyses and exports on it. Aborts if an invariant breaks. */
void exercise_path(const char *path, const struct open_options *options);

/* The path of a file that holds these bytes until the next call. */
const char *file_holding(const uint8_t *data, size_t size);

/* Likewise, through a cut that keeps some phases and a window, and splits by both. */
void exercise_periods(const char *path);
