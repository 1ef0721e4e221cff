/* Finds a stored note by the few words of it that are part of the format. The rest may change. */
#pragma once

#include <string.h>

#include "profile/profile.h"

/* Its whole text, or NULL. */
static inline const char *profile_note_with(const struct profile *profile, const char *words)
{
    for (uint32_t id = 0; id < profile->note_count; id++) {
        if (strstr(profile->notes[id].text, words))
            return profile->notes[id].text;
    }
    return NULL;
}
