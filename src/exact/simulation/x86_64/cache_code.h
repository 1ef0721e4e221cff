/* The inline half of the cache simulation: it stamps lines that are resident, and leaves anything
 * else to the miss routine. */
#pragma once

#include "exact/simulation/x86_64/plan.h"

/* Emits the checks that the plan has before the site, if any. */
void emit_cache_checks(const struct site *site, const struct plan *plan);
