/* Prints findings for people. */
#pragma once

#include "analysis/advice/advice.h"
#include "cli/output/terminal.h"

/* In full: title and cost, place and source line, evidence, remedy. */
void print_finding(const struct terminal *terminal, const struct view *view,
                   const struct finding *finding, unsigned number);

/* For the summary after a run: a line for each of the few that matter most. Returns how many. */
unsigned print_top_findings(const struct terminal *terminal, const struct view *view,
                            const struct advice *advice);
