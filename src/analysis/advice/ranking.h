/* Turns what findings have at stake into gains, groups them by cause, and puts them in order. */
#pragma once

#include "analysis/advice/advisor.h"

/* Also drops the groups that are too small to be worth a change. */
void rank_findings(struct advisor *advisor);
