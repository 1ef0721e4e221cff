#include "cli/reading/cut_options.h"

#include <string.h>

#include "support/error.h"

bool is_time_value(const char *text)
{
    return g_ascii_isdigit(*text) || *text == '.';
}

bool cut_from_arguments(struct run_cut *cut, const struct arguments *arguments, GError **error)
{
    *cut = (struct run_cut){.splits_phases = argument_lists(arguments, "by", "phase"),
                            .splits_time = argument_lists(arguments, "by", "time")};
    g_autoptr(GPtrArray) phases = g_ptr_array_new();
    bool has_end = false;
    for (uint32_t index = 0; index < arguments->option_count; index++) {
        const struct given_option *given = &arguments->options[index];
        const char *name = given->option->name;
        bool is_end = strcmp(name, "to") == 0 &&
                      (is_time_value(given->value) || !strchr(given->option->value, '|'));
        if (strcmp(name, "phase") == 0)
            g_ptr_array_add(phases, (void *)given->value);
        if ((is_end || strcmp(name, "from") == 0) &&
            !option_seconds(given, is_end ? &cut->to : &cut->from, error))
            return false;
        has_end |= is_end;
    }
    if (has_end && cut->to <= cut->from)
        return fail_usage(error, "--to must be later than --from, which is 0 unless given.");
    g_ptr_array_add(phases, NULL);
    cut->phases = phases->len > 1 ? g_strdupv((char **)phases->pdata) : NULL;
    return true;
}
