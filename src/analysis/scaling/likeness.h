/* Checks that the runs of a scaling study can be compared. */
#pragma once

#include <glib.h>

struct scaling;

/* Sentences that each name a profile, with that profile's own warnings among them. */
GPtrArray *likeness_warnings(const struct scaling *scaling);
