/* Reads a recorded profile folder into the model, on top of what the model already holds.
 * A torn or damaged process file gives what it holds up to there, and a warning in the notes. */
#pragma once

#include "profile/folder.h"
#include "profile/profile.h"

/* Told of each process file that has been read, for a progress bar. */
struct load_observer {
    void (*advance)(void *context, size_t done, size_t total);
    void *context;
};

/* Leaves locations without names: call profile_symbolize after the last load. `observer` may be
 * NULL. */
bool profile_load_folder(struct profile *profile, const char *path,
                         const struct load_observer *observer, GError **error);

/* The steps of profile_load_folder, for those who read only some of the files. */
bool profile_load_launch(struct profile *profile, const char *folder, GError **error);
/* The paths of the folder's process files and packs, sorted; NULL on failure. */
GPtrArray *profile_list_process_files(const char *folder, GError **error);
/* `name` is for messages. */
bool profile_load_process(struct profile *profile, const char *name, struct byte_span contents,
                          GError **error);

/* Records where a profile came from, and fails if it cannot be summed with what is there. */
bool profile_add_origin(struct profile *profile, const char *path, const char *engine,
                        GError **error);
