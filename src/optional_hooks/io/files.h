/* The files that the program has used, in groups of alike paths (recording/numbered_paths.h).
 * When the table fills up, new files are grouped by folder, and at last all go to OTHER_FILES.
 * Files that are written keep their own group longest. */
#pragma once

#include "optional_hooks/hooks.h"

struct file {
    uint32_t group;
    uint32_t member; /* 0 if there are too many to tell it from the others. */
};

/* `path` is absolute, or a word in brackets. It may be cut to its folder. */
struct file file_named(char *path, bool is_for_writing);

/* Safe at signal time, like the next. */
void file_note_size(struct file file, uint64_t size);
void files_put(const struct flush *flush);

/* Also in a forked child. Returns false when memory has run out. */
bool files_start(void);
