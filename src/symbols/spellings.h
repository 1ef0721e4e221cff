/* How each language's compilers spell names, for names.c. `stem` has no suffix of a clone. Each
 * returns false, and leaves `readable` alone, for a spelling that is not its own. */
#pragma once

#include "symbols/names.h"

bool read_cpp_name(GStringChunk *texts, const char *stem, struct readable_name *readable);
bool read_fortran_name(GStringChunk *texts, const char *stem, struct readable_name *readable);
