/* Which of a statement's variables one of its calls allocates, as far as the machine code tells. */
#pragma once

#include "profile/profile.h"
#include "symbols/declarations.h"

/* Without lines if the file is missing, or may not be what was compiled. */
struct source_lines trusted_source(const struct profile *profile, uint32_t file);

/* Interned; "a or b" where the code does not tell, and NULL without variables. It releases them. */
const char *name_of_call(const struct profile *profile, const struct location *site,
                         struct named_statement statement);
