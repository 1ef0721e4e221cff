/* Warns of a child that the sampler cannot get into. A child of vfork or posix_spawn has no file of
 * its own to say so in, so its program is looked at beforehand. Safe after vfork. */
#pragma once

/* Does nothing for a name that is still to be looked up in PATH. `path` may be NULL. */
void warn_if_static(const char *path);
