/* --collect-systime: counts and times system calls, at the instruction that makes each. */
#pragma once

void system_time_tool_add(void);
