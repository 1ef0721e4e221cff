#include "formats/folded/frame.h"

#include <string.h>

#include "base/text.h"
#include "profile/markers.h"

/* The modules that stackcollapse-perf marks. Its inlined frames, "_[i]", are functions as any. */
static const struct {
    const char *suffix, *module;
} marks[] = {{"_[k]", "[kernel]"}, {"_[j]", GENERATED_CODE_NAME}, {"_[i]", NULL}};

/* Cuts " (FILE:LINE)" off the name, and gives the file, or NULL. */
static const char *take_place(char *name, uint32_t *line)
{
    char *colon = strrchr(name, ':'), *start = strstr(name, " ("), *end;
    if (!colon || !start || start == name || start + 2 >= colon || !g_ascii_isdigit(colon[1]))
        return NULL;
    uint64_t number = g_ascii_strtoull(colon + 1, &end, 10);
    if (strcmp(end, ")") != 0 || number > UINT32_MAX)
        return NULL;
    *line = (uint32_t)number;
    *start = *colon = '\0';
    return start + 2;
}

uint32_t folded_frame_read(struct profile *profile, const char *text)
{
    uint64_t marker = *text ? marker_named(text) : MARKER_UNKNOWN_CODE;
    if (marker)
        return profile_intern_address(profile, MARKER_MODULE, marker);
    g_autofree char *name = g_strdup(text);
    struct module module = {0};
    for (size_t index = 0; index < G_N_ELEMENTS(marks); index++) {
        if (strcmp(name, marks[index].suffix) != 0 && text_drop_suffix(name, marks[index].suffix))
            module = (struct module){.path = marks[index].module};
    }
    struct location location = {.module = profile_intern_module(profile, module),
                                .inlined_at = NO_ID};
    location.file = profile_intern_file(profile, take_place(name, &location.line));
    location.function = profile_intern_function(
        profile, (struct function){.name = name, .module = location.module, .file = location.file});
    profile->modules[location.module].has_lines |= location.line > 0;
    /* Building with -g would add no lines to this file. */
    profile->modules[location.module].is_unreadable = true;
    return profile_intern_location(profile, location);
}

void folded_frame_write(const struct profile *profile, uint32_t location, GString *out)
{
    const struct location *place = &profile->locations[location];
    g_string_append(out, profile->functions[place->function].name);
    if (place->file != NO_ID)
        g_string_append_printf(out, " (%s:%u)", profile_file_path(profile, place->file),
                               place->line);
    const char *module = profile->modules[place->module].path;
    for (size_t index = 0; index < G_N_ELEMENTS(marks); index++) {
        if (place->module != MARKER_MODULE && module && g_strcmp0(module, marks[index].module) == 0)
            g_string_append(out, marks[index].suffix);
    }
}
