/* Keeps a bounded number of samples in order of time; see extension.h for when these are called. */
#pragma once

#include "sampler/extension.h"

void timeline_forget(void);
void timeline_end_thread(struct sampled_thread *thread);
void timeline_note_sample(struct sampled_thread *thread, const struct sample *sample);
void timeline_flush(const struct flush *flush);
