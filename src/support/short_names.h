/* Shorter forms of demangled C++ names. Names of other languages come through as they are. */
#pragma once

#include <stdbool.h>

struct name_style {
    unsigned template_depth; /* Template arguments nested deeper than this become an ellipsis. */
    bool without_parameters;
    bool without_return_type;
};

char *restyle_function_name(const char *name, struct name_style style);

/* "Foam::List::resize": no return type, template arguments, parameters or qualifiers. */
char *bare_function_name(const char *name);
