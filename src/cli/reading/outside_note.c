#include "cli/reading/outside_note.h"

#include "observer/outside/run.h"

const char *outside_note(const struct profile *profile)
{
    for (uint32_t id = 0; id < profile->note_count; id++) {
        if (g_str_has_suffix(profile->notes[id].text, MISSING_FROM_OUTSIDE))
            return profile->notes[id].text;
    }
    return NULL;
}
