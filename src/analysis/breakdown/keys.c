#include "analysis/breakdown/keys.h"

#include <string.h>

#include "analysis/variables/variable_view.h"
#include "analysis/view/regions.h"
#include "profile/loading/load_periods.h"
#include "support/array.h"
#include "support/error.h"

static const char *const names[KEY_COUNT + 1] = {
    [KEY_FUNCTION] = "function", [KEY_LINE] = "line",         [KEY_LOOP] = "loop",
    [KEY_FILE] = "file",         [KEY_MODULE] = "module",     [KEY_CLASS] = "class",
    [KEY_REGION] = "region",     [KEY_THREAD] = "thread",     [KEY_RANK] = "rank",
    [KEY_PROCESS] = "process",   [KEY_PART] = "part",         [KEY_PHASE] = "phase",
    [KEY_TIME] = "time",         [KEY_VARIABLE] = "variable",
};

const char *key_name(enum key key)
{
    return names[key];
}

bool key_list_parse(struct key_list *list, const char *text, GError **error)
{
    *list = (struct key_list){0};
    g_auto(GStrv) words = g_strsplit(*text ? text : " ", ",", -1);
    for (char **word = words; *word; word++) {
        enum key key = 0;
        while (key < KEY_COUNT && g_ascii_strcasecmp(names[key], g_strstrip(*word)) != 0)
            key++;
        if (key == KEY_COUNT) {
            g_autofree char *known = g_strjoinv(", ", (char **)names);
            return fail_usage(error, "cannot group by '%s'.\nThe keys are: %s.", *word, known);
        }
        if (key_list_has(list, key))
            return fail_usage(error, "the key '%s' is given twice.", *word);
        list->keys[list->count++] = key;
    }
    return true;
}

static uint32_t thread_value(const struct profile *profile, enum key key, uint32_t id)
{
    const struct thread *thread = &profile->threads[id];
    switch (key) {
    case KEY_THREAD:
        return thread->number;
    case KEY_RANK:
        return profile_thread_rank(profile, id);
    case KEY_PROCESS:
        return thread->process;
    case KEY_PHASE: {
        unsigned index;
        return g_ptr_array_find(profile_periods(profile)->phases, thread->phase, &index) ? index
                                                                                         : NO_ID;
    }
    case KEY_TIME:
        return thread->slice == NO_SLICE
                   ? NO_ID
                   : (uint32_t)(thread->slice >> slice_shift(thread->slice) >> 1);
    default:
        return thread->part;
    }
}

struct frame_keys {
    const struct view *view;
    uint32_t *values;
    struct id_map files; /* Numbers each pair of function and file. */
    struct id_map firsts;
    uint32_t *lineless; /* By function: the value of its code without lines, or NO_ID. */
};

static uint32_t line_value(struct frame_keys *keys, const struct frame *frame,
                           const struct location *location)
{
    if (location->file == NO_ID && location->line == 0) {
        uint32_t *value = &keys->lineless[frame->function];
        return *value = *value == NO_ID ? frame->location : *value;
    }
    uint32_t file =
        id_map_intern(&keys->files, id_pair(frame->function, location->file), keys->files.count);
    return id_map_intern(&keys->firsts, id_pair(file, location->line), frame->location);
}

static uint32_t frame_value(struct frame_keys *keys, enum key key, uint32_t id)
{
    const struct frame *frame = &keys->view->frames[id];
    const struct location *location = view_location(keys->view, id);
    const struct function *function = &keys->view->profile->functions[frame->function];
    if (view_frame_is_loop(keys->view, id) && (key == KEY_LINE || key == KEY_FILE))
        return NO_ID;
    switch (key) {
    case KEY_FUNCTION:
        return frame->function;
    case KEY_LOOP:
        if (view_frame_is_loop(keys->view, id))
            return keys->view->frame_loops[id];
        /* A function that is called from a loop is not in it. */
        return frame->parent != NO_ID && (view_frame_is_loop(keys->view, frame->parent) ||
                                          location->inlined_at != NO_ID)
                   ? keys->values[frame->parent]
                   : NO_ID;
    case KEY_LINE:
        return line_value(keys, frame, location);
    case KEY_FILE:
        return location->file != NO_ID ? location->file : function->file;
    case KEY_MODULE:
        return function->module == MARKER_MODULE ? NO_ID : function->module;
    case KEY_CLASS:
        return function->scope
                   ? id_map_intern(&keys->firsts, (uintptr_t)function->scope, frame->function)
                   : NO_ID;
    default:
        return NO_ID;
    }
}

static uint32_t *values_by_variable(const struct variable_view *split, enum key key)
{
    g_autofree uint32_t *original = key == KEY_VARIABLE ? NULL : key_values(split->original, key);
    uint32_t *values = id_array_create(split->view.frame_count);
    for (uint32_t frame = 0; frame < split->view.frame_count; frame++)
        values[frame] =
            original ? original[split->original_frames[frame]] : split->frame_variables[frame];
    return values;
}

uint32_t *key_values(const struct view *view, enum key key)
{
    if (key_is_of_threads(key)) {
        uint32_t *values = id_array_create(view->profile->thread_count);
        for (uint32_t thread = 0; thread < view->profile->thread_count; thread++)
            values[thread] = thread_value(view->profile, key, thread);
        return values;
    }
    if (view->is_by_variable)
        return values_by_variable(variable_view_of(view), key);
    if (key == KEY_REGION)
        return view_frame_regions(view);
    g_autofree uint32_t *lineless = id_array_create(view->profile->function_count);
    struct frame_keys keys = {
        .view = view, .lineless = lineless, .values = id_array_create(view->frame_count)};
    for (uint32_t frame = 0; frame < view->frame_count; frame++)
        keys.values[frame] = frame_value(&keys, key, frame);
    id_map_deinit(&keys.files);
    id_map_deinit(&keys.firsts);
    return keys.values;
}
