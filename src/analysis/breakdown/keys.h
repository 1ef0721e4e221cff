/* What costs can be grouped by. A key gives each frame, or each thread, a value: an id or number
 * that is equal where they belong together, and NO_ID where it is unknown. */
#pragma once

#include "analysis/view/view.h"

enum key {
    KEY_FUNCTION, /* A function id. */
    KEY_LINE,     /* The id of a location on that line of that function. */
    KEY_LOOP,     /* A loop id, in a view with loops. */
    KEY_FILE,     /* A file id. */
    KEY_MODULE,   /* A module id. */
    KEY_CLASS,    /* The id of a function with that scope. */
    KEY_REGION,   /* The function id of the OpenMP body that the frame is in or below. */
    KEY_VARIABLE, /* A variable's id, in a variable_view. */
    KEY_THREAD,   /* The thread's number within its process. */
    KEY_RANK,
    KEY_PROCESS, /* A process id. */
    KEY_PART,
    KEY_PHASE, /* Its place among the profile's phases. */
    KEY_TIME,  /* The number of its slice. */
    KEY_COUNT,
};

struct key_list {
    enum key keys[KEY_COUNT];
    uint32_t count;
};

/* Reads "rank,function". */
bool key_list_parse(struct key_list *list, const char *text, GError **error);

static inline bool key_list_has(const struct key_list *list, enum key key)
{
    for (uint32_t index = 0; index < list->count; index++) {
        if (list->keys[index] == key)
            return true;
    }
    return false;
}

static inline bool key_is_of_threads(enum key key)
{
    return key >= KEY_THREAD;
}

/* One value per thread if key_is_of_threads, else one per frame. */
uint32_t *key_values(const struct view *view, enum key key);

/* As --by takes it. */
const char *key_name(enum key key);
