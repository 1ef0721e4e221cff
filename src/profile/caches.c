#include "profile/caches.h"

#include <inttypes.h>
#include <string.h>

#include "support/error.h"

#define SAME_CACHES_REMEDY                                                                         \
    "record each run with the same --I1, --D1 and --LL, and without --roofline."

void profile_note_caches(struct profile *profile, const struct geometry caches[CACHE_LEVELS])
{
    g_autoptr(GString) text = g_string_new(SIMULATED_CACHES_NOTE ":");
    for (int level = 0; level < CACHE_LEVELS; level++)
        g_string_append_printf(text, " --%s=%" PRIu64 ",%" PRIu64 ",%" PRIu64,
                               cache_level_name(level), caches[level].size, caches[level].ways,
                               caches[level].line_size);
    profile_add_note(profile, false, "%s", text->str);
}

const char *note_caches(const struct note *note)
{
    return g_str_has_prefix(note->text, SIMULATED_CACHES_NOTE) ? strstr(note->text, "--I1=") : NULL;
}

/* The first note that names caches other than `known`, from the note `id` on; or NO_ID. */
static uint32_t find_other_caches(const struct profile *profile, uint32_t id, const char *known)
{
    for (; id < profile->note_count; id++) {
        const char *caches = note_caches(&profile->notes[id]);
        if (caches && g_strcmp0(caches, known) != 0)
            return id;
    }
    return NO_ID;
}

static const char *caches_in(const struct profile *profile, uint32_t note)
{
    return note == NO_ID ? NULL : note_caches(&profile->notes[note]);
}

bool profile_check_caches(struct profile *profile, uint32_t old_notes, const char *path,
                          GError **error)
{
    uint32_t first_note = find_other_caches(profile, 0, NULL);
    const char *first = caches_in(profile, first_note);
    const char *other = caches_in(profile, find_other_caches(profile, old_notes, first));
    if (!other)
        return true;
    if (first_note < old_notes)
        return fail(error,
                    "%s cannot be summed with what comes before it, as it simulated other caches: "
                    "%s, and not %s.\nRead them one at a time, or " SAME_CACHES_REMEDY,
                    path, other, first);
    profile_add_note(profile, true,
                     "These processes simulated different caches, so a sum of their misses fits "
                     "none: %s, and %s. Read one --rank at a time, or " SAME_CACHES_REMEDY,
                     first, other);
    return true;
}

void warn_of_changed_caches(const struct profile *before, struct profile *after)
{
    const char *old = caches_in(before, find_other_caches(before, 0, NULL));
    const char *new = caches_in(after, find_other_caches(after, 0, old));
    if (old && new)
        profile_add_note(after, true,
                         "This run simulated %s, and the earlier one %s. That alone changes the "
                         "misses. To see what the program changed, " SAME_CACHES_REMEDY,
                         new, old);
}
