/* Interns text: equal texts give one pointer. It reads a text once, a word at a time, where GLib's
 * tables go byte by byte and twice; C++ names are long. A zeroed struct is an empty set. */
#pragma once

#include <glib.h>

#include "base/id_map.h"

struct text_set {
    struct id_map ids; /* From a length and a checksum. */
    const char **texts;
    uint32_t count;
};

/* Gives an index into `texts`. The `length` letters, none of which is a NUL, are copied to
 * `storage` if they are new. */
uint32_t text_set_intern(struct text_set *set, GStringChunk *storage, const char *letters,
                         size_t length);

void text_set_deinit(struct text_set *set);
