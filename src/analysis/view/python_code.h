/* Tells the user's scripts from the interpreter, its library and the extensions that it calls. */
#pragma once

#include "profile/profile.h"

/* False in a profile without Python's frames, where the interpreter is a program like any other. */
bool is_interpreter_module(const struct profile *profile, uint32_t module);

/* Clears what is not own in these arrays, which are by file and by module. */
void drop_python_internals(const struct profile *profile, bool *is_own_file, bool *is_own_module);
