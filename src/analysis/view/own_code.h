/* Own code is what the user can change: by default, whatever is not a header or library of the
 * system, a compiler or a package manager. All of a function is own, or none; an inlined function
 * is judged apart from the one that holds it. Ask only once the profile is named. Thread-safe. */
#pragma once

#include "profile/profile.h"

/* Makes own what the globs match, in place of the default: source paths, their ends or folders,
 * and modules. `globs` ends with NULL. Fails if one matches nothing. */
bool choose_own_code(struct profile *profile, const char *const *globs, GError **error);

/* By function id. It lasts until the profile gains a function. */
const bool *own_functions(const struct profile *profile);

static inline bool is_own_function(const struct profile *profile, uint32_t function)
{
    return own_functions(profile)[function];
}

/* By its functions or, if the profile has none from it, by its path, which is interned. */
bool is_own_file(const struct profile *profile, const char *path);

/* It looks at every function. */
bool module_has_own_code(const struct profile *profile, uint32_t module);

/* Whether the program is itself a package, so that it is taken for own with its libraries. */
bool is_program_installed(const struct profile *profile);

static inline bool is_own_location(const struct profile *profile, uint32_t location)
{
    return is_own_function(profile, profile->locations[location].function);
}

/* Where own code last had control, on the way to some place. */
struct own_call {
    uint32_t location; /* Its function, file and line. NO_ID if no own code leads there. */
    uint32_t callee;   /* The function that it called there; NO_ID if the place itself is own. */
};

/* It looks through inlining. `node` may be NO_ID. */
struct own_call own_call_of_node(const struct profile *profile, uint32_t node);
