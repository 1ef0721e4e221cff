/* Which file a descriptor or a path stands for. A descriptor is named when it is opened. One that
 * came about in another way, as by dup or from the parent, is looked up when it is first used. */
#pragma once

#include "optional_hooks/io/files.h"

enum {
    NOT_A_FILE = 0xffff /* A group: sockets, pipes and the like, apart from the standard streams. */
};

struct file descriptor_file(int descriptor, bool is_writing);
/* NOT_A_FILE if it has not been used, so that closing all descriptors looks none up. */
struct file known_file(int descriptor);

/* `folder` is a descriptor or AT_FDCWD. */
struct file path_file(int folder, const char *path, bool is_for_writing);

void descriptor_opened(int descriptor, struct file file);

/* Before they are closed or replaced. It notes the sizes of those that were written. */
void descriptors_closing(unsigned first, unsigned last);

/* Notes the size that a written file will have with `pending` more bytes. Safe at signal time. */
void descriptor_note_size(int descriptor, uint64_t pending);
void descriptors_note_sizes(void);

/* Also in a forked child. */
void descriptors_start(void);
