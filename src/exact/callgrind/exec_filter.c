#include "exact/callgrind/exec_filter.h"

#include "exact/runtime/settings.h"
#include "exact/runtime/text.h"

/* With * and ?. */
static bool matches(const char *pattern, const char *text)
{
    const char *after_star = NULL, *retry = NULL;
    while (*text) {
        if (*pattern == '*') {
            after_star = ++pattern;
            retry = text;
        } else if (*pattern == '?' || *pattern == *text) {
            pattern++;
            text++;
        } else if (after_star) {
            pattern = after_star;
            text = ++retry;
        } else {
            return false;
        }
    }
    while (*pattern == '*')
        pattern++;
    return !*pattern;
}

static bool matches_setting(const char *prefix, const char *text)
{
    for (unsigned word = 0; word < settings.word_count; word++) {
        const char *pattern = text_after(settings.words[word], prefix);
        if (pattern && matches(pattern, text))
            return true;
    }
    return false;
}

bool is_exec_skipped(const char *path, const char *const *arguments)
{
    for (size_t index = 1; arguments[0] && arguments[index]; index++) {
        if (matches_setting("skip-argument=", arguments[index]))
            return true;
    }
    return matches_setting("skip-program=", path);
}
