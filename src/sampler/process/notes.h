/* The sentences from sampler_note, on their way into the profile. Safe at signal time. */
#pragma once

#include "recording/writer.h"

/* Adds records for the new ones, or for all. */
void notes_put(bool all, struct record_buffer *out);

bool notes_have_warning(void);

/* In a forked child. */
void notes_forget(void);
