/* Loads samples that stand as they are, and belong to one metric alone: those of perf's files. */
#pragma once

#include "profile/loading/stack_table.h"

void read_event_samples(struct image *image, const struct stack_table *table,
                        struct byte_reader *fields);
