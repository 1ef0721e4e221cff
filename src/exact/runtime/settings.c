#include "exact/runtime/settings.h"

#include "exact/runtime/failure.h"
#include "exact/runtime/text.h"

struct settings settings = {
    .follows_exec = true,
    .checkpoint_milliseconds = 1000,
    .links = true,
    .code_cache_size = UINT64_MAX,
};

static const struct setting {
    const char *prefix;
    uint64_t *number;
    const char **text;
} known_settings[] = {
    {"profile=", .text = &settings.profile},
    {"follow-exec=", .number = &settings.follows_exec},
    {"checkpoint-ms=", .number = &settings.checkpoint_milliseconds},
    {"link=", .number = &settings.links},
    {"code-cache=", .number = &settings.code_cache_size},
    {"far-code=", .number = &settings.keeps_code_far},
};

static bool apply(const struct setting *setting, const char *word)
{
    const char *value = text_after(word, setting->prefix);
    if (!value || !*value)
        return false;
    if (setting->text) {
        *setting->text = value;
        return true;
    }
    *setting->number = text_number(&value, 10);
    return !*value;
}

void settings_add(const char *word)
{
    if (settings.word_count == SETTING_WORD_LIMIT)
        give_up("the exact engine takes at most %lu settings.", (uint64_t)SETTING_WORD_LIMIT);
    settings.words[settings.word_count++] = word;
    for (size_t index = 0; index < sizeof known_settings / sizeof *known_settings; index++) {
        if (apply(&known_settings[index], word))
            return;
    }
    give_up("'%s' is not a setting of the exact engine.\nSee docs/exact-engine.md.", word);
}
