/* --trace-children-skip and --trace-children-skip-by-arg. */
#pragma once

#include <stdbool.h>

bool is_exec_skipped(const char *path, const char *const *arguments);
