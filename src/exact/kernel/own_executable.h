/* /proc/self/exe names the engine. Programs find their libraries and data by it, so the calls that
 * are given that path get the program's file instead. */
#pragma once

#include "exact/runtime/thread.h"

bool is_own_executable(const char *path);

/* For the calls that open or examine a file by its path. */
void redirect_own_executable(struct system_call *call);

/* For readlink and readlinkat. Returns false if it is another link. */
bool read_own_executable_link(const struct system_call *call, long *result);
