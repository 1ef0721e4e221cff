#include <getopt.h>
#include <math.h>
#include <string.h>

#include "cli/command_line/command.h"
#include "support/array.h"
#include "support/error.h"
#include "support/spelling.h"

enum {
    FIRST_LONG_CODE = 256
};

static const struct command_option help_option = {
    .name = "help", .letter = 'h', .help = "Show this help."};

static gboolean has_same_name(const void *left, const void *right)
{
    const struct command_option *first = left, *second = right;
    return strcmp(first->name, second->name) == 0;
}

GPtrArray *command_options(const struct command *command)
{
    GPtrArray *options = g_ptr_array_new();
    for (size_t list = 0; list < OPTION_LIST_LIMIT && command->options[list]; list++) {
        for (const struct command_option *option = command->options[list]; option->name; option++) {
            if (!g_ptr_array_find_with_equal_func(options, option, has_same_name, NULL))
                g_ptr_array_add(options, (void *)option);
        }
    }
    g_ptr_array_add(options, (void *)&help_option);
    return options;
}

static const struct command_option *option_for_code(const GPtrArray *options, int code)
{
    if (code >= FIRST_LONG_CODE)
        return options->pdata[code - FIRST_LONG_CODE];
    for (unsigned index = 0; code != 0 && index < options->len; index++) {
        const struct command_option *option = options->pdata[index];
        if (option->letter == code)
            return option;
    }
    return NULL;
}

static bool fail_unknown_option(const struct command *command, const GPtrArray *options,
                                const char *word, GError **error)
{
    g_autofree char *typed =
        optopt ? g_strdup_printf("-%c", optopt) : g_strndup(word, strcspn(word, "="));
    struct spelling spelling = {.typed = typed + strspn(typed, "-")};
    for (unsigned index = 0; index < options->len; index++)
        spelling_consider(&spelling, ((const struct command_option *)options->pdata[index])->name);
    if (spelling.nearest)
        return fail_usage(error, "%s has no option %s.\nDid you mean --%s?", command->name, typed,
                          spelling.nearest);
    return fail_usage(error, "%s has no option %s.\nSee: sonde %s --help", command->name, typed,
                      command->name);
}

static bool fail_option(const struct command *command, const GPtrArray *options, const char *word,
                        GError **error)
{
    const struct command_option *option = option_for_code(options, optopt);
    if (!option)
        return fail_unknown_option(command, options, word, error);
    if (option->value)
        return fail_usage(error, "--%s needs a value: --%s %s", option->name, option->name,
                          option->value);
    return fail_usage(error, "--%s takes no value.", option->name);
}

bool arguments_parse(struct arguments *arguments, const struct command *command, int word_count,
                     char **words, GError **error)
{
    *arguments = (struct arguments){.command = command};
    g_autoptr(GPtrArray) options = command_options(command);
    g_autofree struct option *long_options = g_new0(struct option, options->len + 1);
    g_autoptr(GString) letters = g_string_new(command->runs_a_program ? "+:" : ":");
    for (unsigned index = 0; index < options->len; index++) {
        const struct command_option *option = options->pdata[index];
        int takes = !option->value              ? no_argument
                    : option->value_is_optional ? optional_argument
                                                : required_argument;
        long_options[index] =
            (struct option){option->name, takes, NULL, FIRST_LONG_CODE + (int)index};
        if (option->letter)
            g_string_append_printf(letters, "%c%.*s", option->letter, takes, "::");
    }

    optind = 0;
    for (int code;
         (code = getopt_long(word_count, words, letters->str, long_options, NULL)) != -1;) {
        if (code == '?' || code == ':')
            return fail_option(command, options, words[optind - 1], error);
        struct given_option given = {option_for_code(options, code), optarg};
        array_append(arguments->options, arguments->option_count, given);
    }
    arguments->operands = words + optind;
    arguments->operand_count = (uint32_t)(word_count - optind);
    return true;
}

void arguments_deinit(struct arguments *arguments)
{
    g_free(arguments->options);
}

static const struct given_option *find_last(const struct arguments *arguments, const char *name)
{
    for (uint32_t index = arguments->option_count; index-- > 0;) {
        if (strcmp(arguments->options[index].option->name, name) == 0)
            return &arguments->options[index];
    }
    return NULL;
}

bool argument_given(const struct arguments *arguments, const char *name)
{
    return find_last(arguments, name) != NULL;
}

const char *argument_text(const struct arguments *arguments, const char *name)
{
    const struct given_option *given = find_last(arguments, name);
    return given ? given->value : NULL;
}

const char **argument_texts(const struct arguments *arguments, const char *name)
{
    const char **texts = g_new0(const char *, arguments->option_count + 1);
    for (uint32_t index = 0, count = 0; index < arguments->option_count; index++) {
        if (strcmp(arguments->options[index].option->name, name) == 0)
            texts[count++] = arguments->options[index].value;
    }
    return texts;
}

bool argument_lists(const struct arguments *arguments, const char *name, const char *word)
{
    g_auto(GStrv) words = g_strsplit(argument_text(arguments, name) ?: "", ",", -1);
    bool is_listed = false;
    for (char **each = words; *each; each++)
        is_listed |= g_ascii_strcasecmp(g_strstrip(*each), word) == 0;
    return is_listed;
}

bool argument_choice(const struct arguments *arguments, const char *name, unsigned *choice,
                     GError **error)
{
    const struct given_option *given = find_last(arguments, name);
    if (!given)
        return true;
    g_auto(GStrv) choices = g_strsplit(given->option->value, "|", -1);
    for (*choice = 0; choices[*choice]; ++*choice) {
        if (g_ascii_strcasecmp(choices[*choice], given->value) == 0)
            return true;
    }
    g_autofree char *last = g_steal_pointer(&choices[*choice - 1]);
    g_autofree char *others = g_strjoinv(", ", choices);
    return fail_usage(error, "--%s takes %s or %s, not '%s'.", name, others, last, given->value);
}

bool argument_number(const struct arguments *arguments, const char *name, uint64_t least,
                     uint64_t most, uint64_t *value, GError **error)
{
    const char *text = argument_text(arguments, name);
    if (!text || g_ascii_string_to_unsigned(text, 10, least, most, value, NULL))
        return true;
    return fail_usage(error,
                      "--%s takes a whole number from %" G_GUINT64_FORMAT " to %" G_GUINT64_FORMAT
                      ", not '%s'.",
                      name, least, most, text);
}

bool argument_percent(const struct arguments *arguments, const char *name, double *percent,
                      GError **error)
{
    const char *text = argument_text(arguments, name);
    if (!text)
        return true;
    char *end;
    *percent = g_ascii_strtod(text, &end);
    if (end != text && isfinite(*percent) && *percent >= 0 && (!*end || strcmp(end, "%") == 0))
        return true;
    return fail_usage(error, "--%s takes a percentage such as 2.5, not '%s'.", name, text);
}

bool option_seconds(const struct given_option *given, uint64_t *nanoseconds, GError **error)
{
    const double most = 1e8;
    char *end;
    double seconds = g_ascii_strtod(given->value, &end);
    if (end == given->value || !(seconds >= 0 && seconds <= most) ||
        (*end && strcmp(end, "s") != 0))
        return fail_usage(error, "--%s takes seconds, such as 2.5, not '%s'.", given->option->name,
                          given->value);
    *nanoseconds = (uint64_t)(seconds * 1e9 + 0.5);
    return true;
}
