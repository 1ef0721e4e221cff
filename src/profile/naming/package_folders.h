/* The folders of packages that only the machine of the run can tell from a user's own: by what a
 * package manager left in them, or by the environment modules that are loaded. They are saved with
 * the names. */
#pragma once

#include "profile/naming/saved.h"

/* Looks above the profile's modules and source files. */
void save_package_folders(struct symbols_file *file, const struct profile *profile);

/* Whether `path` is below a folder that was saved. */
bool is_in_package_folder(const struct profile *profile, const char *path);
