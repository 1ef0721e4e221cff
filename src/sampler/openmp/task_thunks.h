/* A task's function gets one pointer, to data whose layout belongs to the compiler and to libgomp.
 * So that a wrapper still knows which function to call, each has a thunk of its own, which jumps
 * to run_task with its number. */
#pragma once

#define TASK_THUNK_COUNT 1024
#define TASK_THUNK_SIZE 16

#ifndef __ASSEMBLER__
extern const char task_thunks[] __attribute__((visibility("hidden")));
void run_task(void *data, unsigned thunk);
#endif
