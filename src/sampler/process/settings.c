#include "sampler/process/settings.h"

#include <string.h>

#include "base/arena.h"
#include "recording/rank.h"
#include "recording/sampler_protocol.h"
#include "stacks/text.h"

struct settings settings;

static struct arena copies;

/* Copies the words that begin with `prefix`. NULL when memory runs out. */
static const char *const *copy_words(const char *const *words, const char *prefix)
{
    size_t count = count_texts(words);
    const char **copy = arena_allocate(&copies, (count + 1) * sizeof *copy);
    for (size_t index = 0, kept = 0; copy && index < count; index++) {
        if (!text_after(words[index], prefix))
            continue;
        copy[kept] = arena_copy_text(&copies, words[index], strlen(words[index]));
        if (!copy[kept++])
            return NULL;
    }
    return copy;
}

static struct event_setting read_event(const char *text)
{
    struct event_setting event = {0};
    if (text) {
        event.type = (uint32_t)text_take_number(&text);
        event.config = text_take_number(&text);
        event.period = text_take_number(&text);
        event.name = text;
    }
    return event;
}

static uint64_t read_number(const char *const *variables, const char *name)
{
    const char *text = environment_value(variables, name);
    return text ? text_take_number(&text) : 0;
}

bool settings_read(const char *const *arguments, const char *const *environment)
{
    if (!environment || !environment_value(environment, VARIABLE_PROFILE))
        return false;
    const char *const *variables = copy_words(environment, VARIABLE_PREFIX);
    if (!variables)
        return false;
    settings = (struct settings){
        .profile = environment_value(variables, VARIABLE_PROFILE),
        .rate = read_number(variables, VARIABLE_RATE),
        .origin = read_number(variables, VARIABLE_ORIGIN),
        .duration = read_number(variables, VARIABLE_DURATION),
        .phase_finder = environment_value(variables, VARIABLE_PHASE_FINDER),
        .event = read_event(environment_value(variables, VARIABLE_EVENT)),
        .watcher = environment_value(variables, VARIABLE_WATCHER),
        .keeper = environment_value(variables, VARIABLE_KEEPER),
        .preload = environment_value(variables, VARIABLE_PRELOAD),
        .library_path = environment_value(variables, VARIABLE_LIBRARY_PATH),
        .variables = variables,
        .arguments = copy_words(arguments, ""),
    };
    return environment_value(variables, VARIABLE_RATE) != NULL;
}
