#include "exact/runtime/settings.h"

#include "exact/runtime/failure.h"
#include "exact/runtime/text.h"

struct settings settings = {
    .follows_exec = true,
    .checkpoint_milliseconds = 1000,
    .folds_stubs = true,
    .keeps_contexts = true,
    .context_limit = 1 << 21,
    .recursions = 1,
    .keeps_variables = true,
    .links = true,
    .hot_count = 4096,
    .code_cache_size = UINT64_MAX,
    .new_context_limit = 1 << 14,
};

/* For settings that are repeated, and so looked up in `words`. */
static const char *repeated;

static const struct setting {
    const char *prefix;
    uint64_t *number;
    const char **text;
} known_settings[] = {
    {"profile=", .text = &settings.profile},
    {"keeper=", .text = &settings.keeper},
    {"phase-finder=", .text = &settings.phase_finder},
    {"deadline=", .number = &settings.deadline},
    {"follow-exec=", .number = &settings.follows_exec},
    {"checkpoint-ms=", .number = &settings.checkpoint_milliseconds},
    {"fold-stubs=", .number = &settings.folds_stubs},
    {"contexts=", .number = &settings.keeps_contexts},
    {"context-limit=", .number = &settings.context_limit},
    {"recursions=", .number = &settings.recursions},
    {"callers=", .number = &settings.callers},
    {"skip-direct-recursion=", .number = &settings.skips_direct_recursion},
    {"dump-writer=", .text = &settings.dump_writer},
    {"cachegrind-requests=", .number = &settings.callgrind.is_cachegrind},
    {"instrument=", .number = &settings.callgrind.instruments},
    {"collect=", .number = &settings.callgrind.collects},
    {"function-rules=", .number = &settings.callgrind.has_rules},
    {"toggles=", .number = &settings.callgrind.has_toggles},
    {"separate-threads=", .number = &settings.callgrind.separates_threads},
    {"dump-every=", .number = &settings.callgrind.dump_every},
    {"bus=", .number = &settings.callgrind.counts_bus},
    {"system-time-unit=", .number = &settings.callgrind.system_time_unit},
    {"skip-program=", .text = &repeated},
    {"skip-argument=", .text = &repeated},
    {"report-variable=", .text = &repeated},
    {"I1=", .text = &settings.caches[0]},
    {"D1=", .text = &settings.caches[1]},
    {"LL=", .text = &settings.caches[2]},
    {"L2=", .text = &settings.middle_cache},
    {"traffic=", .number = &settings.counts_traffic},
    {"variables=", .number = &settings.keeps_variables},
    {"bursts=", .number = &settings.has_bursts},
    {"burst-seed=", .number = &settings.burst_seed},
    {"modify-is-read=", .number = &settings.modify_is_read},
    {"branches=", .number = &settings.simulates_branches},
    {"link=", .number = &settings.links},
    {"hot=", .number = &settings.hot_count},
    {"code-cache=", .number = &settings.code_cache_size},
    {"new-contexts=", .number = &settings.new_context_limit},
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
    give_up("'%s' is not a setting of the exact engine.\nSee docs/internals/exact-engine.md.",
            word);
}
