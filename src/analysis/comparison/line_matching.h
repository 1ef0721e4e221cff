/* Finds where a line of source went after an edit, by the text that both profiles saved. */
#pragma once

#include "profile/profile.h"
#include "support/cleanup.h"

struct line_matcher *line_matcher_create(const struct profile *before, const struct profile *after);
void line_matcher_destroy(struct line_matcher *matcher);
DEFINE_CLEANUP(line_matcher, line_matcher_destroy)

/* The line of the later file that is `line` of the earlier one, or has replaced it; 0 if none is.
 * NO_ID if a file's text is missing. */
uint32_t match_line(struct line_matcher *matcher, uint32_t file_before, uint32_t file_after,
                    uint32_t line);
