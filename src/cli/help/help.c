#include "cli/help/help.h"

#include <stdio.h>
#include <string.h>

#include "cli/output/terminal.h"
#include "support/error.h"
#include "support/spelling.h"

enum {
    HELP_WIDTH = 80,
    OPTION_HELP_COLUMN = 26
};

static struct terminal help_terminal(void)
{
    struct terminal terminal = terminal_for(stdout);
    terminal.width = MIN(terminal.width, HELP_WIDTH);
    return terminal;
}

static void print_heading(const struct terminal *terminal, const char *heading)
{
    terminal_print(terminal, STYLE_BOLD, "\n%s\n", heading);
}

/* The manual's questions, each with the first of the commands that answer it. */
static const struct {
    const char *first, *heading;
} groups[] = {
    {"record", "Where does the time go?"},  {"scale", "Why does it not scale?"},
    {"roofline", "Why is this loop slow?"}, {"memory", "What uses the memory and the files?"},
    {"diff", "Did my change help?"},        {"info", "Other commands"},
};

void print_overview(void)
{
    struct terminal terminal = help_terminal();
    puts("sonde finds where a Fortran, C or C++ program spends its time.");
    print_heading(&terminal, "Start with");
    puts("  sonde record ./model    Run it, and see its costliest lines\n"
         "  sonde advise            Learn what to change\n"
         "  sonde html              Write the whole profile as one page, for your browser");
    for (const struct command *const *command = commands; *command; command++) {
        for (size_t group = 0; group < G_N_ELEMENTS(groups); group++)
            if (strcmp(groups[group].first, (*command)->name) == 0)
                print_heading(&terminal, groups[group].heading);
        printf("  %-11s %s\n", (*command)->name, (*command)->summary);
    }
    puts("\nUsage: sonde COMMAND [OPTION...] [ARGUMENT...]\n"
         "       sonde --tool=callgrind|cachegrind [VALGRIND FLAG...] PROGRAM [ARG...]\n"
         "Each command has --help, with examples.");
}

static void print_option(const struct terminal *terminal, const struct command_option *option)
{
    int used = option->letter ? printf("  -%c, ", option->letter) : printf("      ");
    used += printf("--%s", option->name);
    if (option->value)
        used += printf(option->value_is_optional ? "[=%s]" : " %s", option->value);
    if (used > OPTION_HELP_COLUMN - 2) {
        putchar('\n');
        used = 0;
    }
    printf("%*s", OPTION_HELP_COLUMN - used, "");
    terminal_wrap(terminal, STYLE_PLAIN, OPTION_HELP_COLUMN, option->help);
}

void print_command_help(const struct command *command)
{
    struct terminal terminal = help_terminal();
    printf("Usage: sonde %s%s%s%s\n\n", command->name, command->options[0] ? " [OPTION...]" : "",
           command->operands ? " " : "", command->operands ? command->operands : "");
    terminal_wrap(&terminal, STYLE_PLAIN, 0, command->description);
    print_heading(&terminal, "Options");
    g_autoptr(GPtrArray) options = command_options(command);
    for (unsigned index = 0; index < options->len; index++)
        print_option(&terminal, options->pdata[index]);
    print_heading(&terminal, "Examples");
    for (const struct command_example *example = command->examples; example->line; example++) {
        printf("  %s\n      ", example->line);
        terminal_wrap(&terminal, STYLE_FAINT, 6, example->purpose);
    }
}

const struct command *find_command(const char *name, GError **error)
{
    struct spelling spelling = {.typed = name};
    for (const struct command *const *command = commands; *command; command++) {
        if (strcmp((*command)->name, name) == 0)
            return *command;
        spelling_consider(&spelling, (*command)->name);
    }
    g_autofree char *program = g_find_program_in_path(name);
    g_autofree char *remedy = spelling.nearest
                                  ? g_strdup_printf("Did you mean: sonde %s", spelling.nearest)
                              : program ? g_strdup_printf("To profile it: sonde record %s", name)
                                        : g_strdup("See the commands with: sonde --help");
    g_set_error(error, SONDE_ERROR, ERROR_USAGE, "'%s' is not a command.\n%s", name, remedy);
    return NULL;
}
