#include "sampler/process/notes.h"

#include <string.h>

#include "sampler/extension.h"

enum {
    NOTE_LIMIT = 16
};

/* Each is in one of the two lists: facts, then warnings. */
static const char *notes[2][NOTE_LIMIT];
static size_t written[2];

void sampler_note(bool is_warning, const char *text)
{
    for (size_t index = 0; index < NOTE_LIMIT; index++) {
        const char *present = NULL;
        if (__atomic_compare_exchange_n(&notes[is_warning][index], &present, text, false,
                                        __ATOMIC_RELEASE, __ATOMIC_RELAXED) ||
            present == text)
            return;
    }
}

void notes_put(bool all, struct record_buffer *out)
{
    for (size_t list = 0; list < 2; list++) {
        size_t index = all ? 0 : written[list];
        for (; index < NOTE_LIMIT && __atomic_load_n(&notes[list][index], __ATOMIC_ACQUIRE);
             index++)
            record_note(out, list == 1, notes[list][index]);
        written[list] = index;
    }
}

bool notes_have_warning(void)
{
    return __atomic_load_n(&notes[true][0], __ATOMIC_RELAXED) != NULL;
}

void notes_forget(void)
{
    memset(notes, 0, sizeof notes);
}
