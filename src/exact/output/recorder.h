/* Moves counts from threads into the process's file. Each collection takes what has been counted
 * since the last, so the file always holds the run up to some moment. Has a lock of its own. */
#pragma once

#include "exact/program/modules.h"
#include "exact/runtime/process.h"
#include "exact/runtime/thread.h"
#include "recording/writer.h"

/* Nanoseconds since the image began. */
uint64_t recorder_uptime(const struct process *process);

/* Starts an image in `file`, or in a new file if that is NULL. */
void recorder_begin(struct process *process, const char *file);
void recorder_destroy(struct process *process);
const char *recorder_file(const struct process *process);

/* Takes the thread's counts and leaves zeros. It must be the calling thread or a stopped one, with
 * the world locked. Its calls are left paused: follow with calls_resume if it is to run on. */
void recorder_collect(struct thread *thread);

/* Does that for each thread of a stopped process, and resumes its calls. */
void recorder_collect_process(const struct process *process);

/* Takes only the calling thread's contexts, and frees their tallies. The world must be locked. */
void recorder_collect_contexts(struct thread *thread);

/* Later collections belong to that phase, which may have begun anew. The world must be locked. */
void recorder_change_phase(struct process *process, uint32_t phase, bool is_entry);

/* Whether --duration is over. */
bool recorder_is_past_deadline(void);
bool recorder_has_ended(const struct process *process);

/* Writes what the thread's counters mean, which leaves less for the next collection. The thread may
 * be running, but the world must be locked. */
void recorder_describe_ahead(const struct thread *thread);

/* For a tool's own records. */
struct record_buffer *recorder_borrow(struct process *process);
void recorder_give_back(struct process *process);
/* These two are for between those. The second takes the size of records that compaction would sum.
 */
struct descriptions *recorder_descriptions(struct process *process);
void recorder_note_repeats(struct process *process, size_t size);

/* The format is that of text_format. */
__attribute__((format(printf, 2, 3))) void recorder_warn(struct process *process,
                                                         const char *format, ...);

/* Writes what has been collected. */
void recorder_write(struct process *process);

/* Writes, and sums the file's counts if that would make it much smaller. */
void recorder_checkpoint(struct process *process);

/* Writes for the last time. ENDING_NONE takes that back. */
void recorder_end(struct process *process, enum ending how, uint32_t code);
