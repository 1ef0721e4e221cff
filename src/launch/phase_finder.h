/* Serves --phase-at. An engine asks for each file that a process maps, and the finder says where
 * the named functions begin in it. So it works for libraries, and behind scripts and launchers. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#include "support/cleanup.h"

/* `functions` ends with NULL, and must outlive the finder. Fails if the program and its libraries
 * lack one of them, and are sure to be all that will run. */
struct phase_finder *phase_finder_create(const char *const *functions, const char *program,
                                         GError **error);
void phase_finder_destroy(struct phase_finder *finder);
DEFINE_CLEANUP(phase_finder, phase_finder_destroy)

/* Of its socket. */
const char *phase_finder_name(const struct phase_finder *finder);

/* Answers in a thread of its own, so call it after the fork. */
void phase_finder_start(struct phase_finder *finder);
