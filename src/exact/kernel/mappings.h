/* The calls that change what can be executed. Translations of what they change are dropped. */
#pragma once

#include "exact/runtime/thread.h"

/* False for a mapping of fresh data, which cannot matter. */
bool may_change_mappings(const struct system_call *call);

long change_mappings(const struct system_call *call);
