#include "cli/reading/outside_note.h"

#include "observer/outside/run.h"
#include "profile/notes.h"

const char *outside_note(const struct profile *profile)
{
    return profile_note_with(profile, MISSING_FROM_OUTSIDE);
}
