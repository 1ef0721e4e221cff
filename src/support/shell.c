#include "support/shell.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

char *shell_word(const char *text)
{
    bool is_plain = *text && *text != '~' && !strpbrk(text, " \t\n'\"\\$`*?[]{}()<>|&;#!");
    return is_plain ? g_strdup(text) : g_shell_quote(text);
}

char *shell_line(const char *const *words)
{
    GString *line = g_string_new(NULL);
    for (; *words; words++) {
        g_autofree char *quoted = shell_word(*words);
        g_string_append_printf(line, "%s%s", line->len > 0 ? " " : "", quoted);
    }
    return g_string_free(line, false);
}
