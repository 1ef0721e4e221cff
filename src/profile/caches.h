/* Which caches were simulated, as the profile's notes tell. Misses of different caches have no sum,
 * and their difference says little of the program. */
#pragma once

#include "profile/profile.h"
#include "recording/cache_geometry.h"

/* For a file of another profiler. */
void profile_note_caches(struct profile *profile, const struct geometry caches[CACHE_LEVELS]);

/* The options that give the note's caches; NULL if it is about something else. */
const char *note_caches(const struct note *note);

/* After loading `path`, before which the profile had `old_notes` notes. Fails if it brought other
 * caches than the profile had. Warns if it has several, as a job on unlike hosts does. */
bool profile_check_caches(struct profile *profile, uint32_t old_notes, const char *path,
                          GError **error);

/* For two profiles that are compared: gives `after` a warning if their caches differ. */
void warn_of_changed_caches(const struct profile *before, struct profile *after);
