/* A summary has no costs of single ranks, and so keeps how each row spread over them. */
#pragma once

#include "analysis/breakdown/breakdown.h"

/* Knows one of a row's two costs again in another profile. 0 unless the only key is function, line,
 * module or thread. */
uint64_t breakdown_digest(const struct breakdown *breakdown, const struct breakdown_row *row,
                          enum row_order cost);

/* Sets the spreads of a row that has pools, whose sums must be complete. */
void recall_spreads(const struct breakdown *breakdown, struct breakdown_row *row);
