/* Begins phases. Each change collects the counts of all threads, so none is in the wrong phase. */
#pragma once

#include "exact/program/modules.h"
#include "exact/runtime/thread.h"

/* It also ends the recording when --duration is over. */
void phases_tool_add(void);

/* The thread has come to one of translator/stops.h. */
void phases_reach_stop(struct thread *thread, struct place place);

/* Returns whether the thread's system call was that of sonde.h, which has then been answered. */
bool phases_take_system_call(struct thread *thread);
