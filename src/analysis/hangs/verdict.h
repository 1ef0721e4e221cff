/* Says in a few sentences why a job stood still. Only hang.c uses it. */
#pragma once

#include "analysis/hangs/hang.h"

/* Fills in `verdict`, `culprit` and `lasted`, from the cycle and the groups of all ranks. */
void give_verdict(struct hang *hang);
