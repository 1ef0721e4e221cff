#include "profile/python_frames.h"

#include "recording/python_records.h"
#include "support/array.h"

#define ATTACHMENT "Python"

struct python_frames {
    uint32_t module;
    struct recorded_function *functions;
    uint32_t function_count;
    struct id_map by_key;
};

static void python_frames_destroy(void *data)
{
    struct python_frames *frames = data;
    id_map_deinit(&frames->by_key);
    g_free(frames->functions);
    g_free(frames);
}

static struct python_frames *python_frames_of(struct profile *profile)
{
    struct python_frames *frames = profile_attachment(profile, ATTACHMENT);
    if (frames)
        return frames;
    frames = g_new0(struct python_frames, 1);
    /* Scripts count as built when the run began. */
    frames->module = profile_intern_module(profile, (struct module){.path = PYTHON_MODULE_NAME,
                                                                    .kind = MODULE_PYTHON,
                                                                    .modified = profile->start,
                                                                    .has_lines = true});
    profile_attach(profile, ATTACHMENT, frames, python_frames_destroy);
    return frames;
}

uint32_t python_module(struct profile *profile)
{
    return python_frames_of(profile)->module;
}

bool has_python_frames(const struct profile *profile)
{
    return profile_attachment(profile, ATTACHMENT) != NULL;
}

void python_function_define(struct profile *profile, uint64_t key,
                            struct recorded_function function)
{
    struct python_frames *frames = python_frames_of(profile);
    if (function.name &&
        id_map_intern(&frames->by_key, key, frames->function_count) == frames->function_count)
        array_append(frames->functions, frames->function_count, function);
}

struct recorded_function python_function_find(const struct profile *profile, uint64_t key)
{
    const struct python_frames *frames = profile_attachment(profile, ATTACHMENT);
    uint32_t id = frames ? id_map_find(&frames->by_key, key) : NO_ID;
    return id == NO_ID ? (struct recorded_function){0} : frames->functions[id];
}
