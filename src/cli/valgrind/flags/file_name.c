#include "cli/valgrind/flags/file_name.h"

#include <string.h>

#include "base/text.h"
#include "support/error.h"

/* For "q{NAME}...", gives NAME; else NULL. */
static char *variable_at(const char *text)
{
    const char *name = text_after(text, "q{"), *end = name ? strchr(name, '}') : NULL;
    return end ? g_strndup(name, (size_t)(end - name)) : NULL;
}

/* Moves `next` from just after a percent sign to the last letter that belongs to it. */
static bool append_value(GString *name, const char **next, const struct name_values *values,
                         GError **error)
{
    g_autofree char *variable = variable_at(*next);
    if (variable) {
        const char *value = g_environ_getenv(values->environment, variable);
        if (!value)
            return fail(error, "%s is not set.\nSet it, or use %%p.", variable);
        g_string_append(name, value);
        *next = strchr(*next, '}');
    } else if (**next == 'p') {
        g_string_append_printf(name, "%u", values->pid);
    } else if (**next == 'n') {
        g_string_append_printf(name, "%u", ++*values->sequence);
    } else if (**next == '%') {
        g_string_append_c(name, '%');
    } else {
        return fail(error, "%%%.1s means nothing.\nUse %%p, %%q{VARIABLE}, %%n or %%%%.", *next);
    }
    return true;
}

static bool expand(GString *name, const char *format, const struct name_values *values,
                   GError **error)
{
    if (format[0] == '~')
        return fail(error, "the shell has not expanded the ~.\nWrite $HOME instead.");
    for (const char *next = format; *next; next++) {
        if (*next != '%') {
            g_string_append_c(name, *next);
            continue;
        }
        next++;
        if (!append_value(name, &next, values, error))
            return false;
    }
    return name->len > 0 || fail(error, "the name is empty.\nGive the variable a value.");
}

char *expand_file_name(const char *flag, const char *format, const struct name_values *values,
                       GError **error)
{
    g_autoptr(GString) name = g_string_new(NULL);
    if (!expand(name, format, values, error)) {
        g_prefix_error(error, "in %s=%s, ", flag, format);
        return NULL;
    }
    if (g_path_is_absolute(name->str))
        return g_strdup(name->str);
    return g_build_filename(values->directory, name->str, NULL);
}

void list_name_variables(const char *format, GPtrArray *names)
{
    for (const char *next = format; next && (next = strchr(next, '%')) && next[1]; next += 2) {
        char *variable = variable_at(next + 1);
        if (variable)
            g_ptr_array_add(names, variable);
    }
}
