/* The part of a summary's sums that says who ran what. */
#pragma once

#include "profile/loading/summary_codec.h"

/* The notes, metrics and modules. */
void code_run(struct codec *codec);
/* The pools and the summed processes, with their threads. */
void code_processes(struct codec *codec);
