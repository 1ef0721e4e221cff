/* The ways in which threads and processes end. Each leaves its counts in the profile. */
#pragma once

#include "exact/runtime/thread.h"

/* Stops the process's other threads, and writes all that is left. Returns with the world locked. */
void finish_image(struct thread *self, enum ending how, uint32_t code);

/* After an exec that failed, undoes finish_image. */
void continue_image(struct thread *self);

_Noreturn void end_thread(struct thread *thread, int status);
_Noreturn void end_process(struct thread *thread, int status);
_Noreturn void end_by_signal(struct thread *thread, int signal);

/* Says what the program did that cannot be counted, and ends it with the counts so far. */
__attribute__((format(printf, 2, 3))) _Noreturn void stop_unsupported(struct thread *thread,
                                                                      const char *format, ...);
