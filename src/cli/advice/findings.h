/* Prints findings for people. */
#pragma once

#include "analysis/advice/advice.h"
#include "cli/output/terminal.h"

/* In full: title and gain, each place with its source line and evidence, and the remedy. */
void print_finding_group(const struct terminal *terminal, const struct view *view,
                         const struct advice *advice, uint32_t index, uint64_t most_places);

/* For the summary after a run: a line for each of the few that matter most. Returns how many. */
unsigned print_top_findings(const struct terminal *terminal, const struct view *view,
                            const struct advice *advice);
