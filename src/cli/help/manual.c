#include "cli/help/manual.h"

#include <errno.h>

#include "support/error.h"

static void append_escaped(GString *page, const char *text)
{
    for (const char *next = text; *next; next = g_utf8_next_char(next)) {
        gunichar character = g_utf8_get_char(next);
        if (character == '\n')
            g_string_append(page, next[1] == '\n' ? "\n.PP" : "\n\\&");
        else if (character == '-')
            g_string_append(page, "\\-");
        else if (character == '\\')
            g_string_append(page, "\\e");
        else if (character == '\'')
            g_string_append(page, "\\(aq");
        else if (character >= 0x80)
            g_string_append_printf(page, "\\[u%04X]", character);
        else
            g_string_append_c(page, *next);
    }
}

static void append_line(GString *page, const char *markup, const char *text)
{
    g_string_append_printf(page, "%s\\&", markup);
    append_escaped(page, text);
    g_string_append(page, "\\fR\n");
}

static void append_entry(GString *page, const char *term, const char *meaning)
{
    append_line(page, ".TP\n\\fB", term);
    append_line(page, "", meaning);
}

static GString *start_page(const char *name, const char *summary)
{
    g_autofree char *title = g_ascii_strup(name, -1);
    GString *page = g_string_new(NULL);
    g_string_printf(
        page, ".TH %s 1 \"\" \"sonde " SONDE_VERSION "\" \"sonde manual\"\n.ad l\n.nh\n", title);
    g_string_append_printf(page, ".SH NAME\n%s \\- ", name);
    append_escaped(page, summary);
    g_string_append(page, "\n.SH SYNOPSIS\n");
    return page;
}

static void append_option(GString *page, const struct command_option *option)
{
    g_autoptr(GString) term = g_string_new(NULL);
    if (option->letter)
        g_string_append_printf(term, "-%c, ", option->letter);
    g_string_append_printf(term, "--%s", option->name);
    if (option->value)
        g_string_append_printf(term, option->value_is_optional ? "[=%s]" : " %s", option->value);
    append_entry(page, term->str, option->help);
}

static GString *command_page(const char *name, const struct command *command)
{
    GString *page = start_page(name, command->summary);
    g_autofree char *usage = g_strdup_printf("sonde %s [OPTION...] %s", command->name,
                                             command->operands ? command->operands : "");
    append_line(page, "\\fB", usage);
    append_line(page, ".SH DESCRIPTION\n", command->description);
    g_string_append(page, ".SH OPTIONS\n");
    g_autoptr(GPtrArray) options = command_options(command);
    for (unsigned index = 0; index < options->len; index++)
        append_option(page, options->pdata[index]);
    g_string_append(page, ".SH EXAMPLES\n");
    for (const struct command_example *example = command->examples; example->line; example++)
        append_entry(page, example->line, example->purpose);
    g_string_append(page, ".SH SEE ALSO\n.BR sonde (1)\n");
    return page;
}

static GString *main_page(void)
{
    GString *page = start_page("sonde", "find where a Fortran, C or C++ program spends its time");
    append_line(page, "\\fB", "sonde COMMAND [OPTION...] [ARGUMENT...]");
    append_line(page, ".br\n\\fB",
                "sonde --tool=callgrind|cachegrind [VALGRIND FLAG...] PROGRAM [ARG...]");
    append_line(page, ".SH DESCRIPTION\n",
                "sonde samples or exactly counts an optimised program as it is, with MPI and "
                "OpenMP, without root. "
                "Start with sonde record PROGRAM, then sonde advise and sonde html. "
                "Each command has a page of its own, such as sonde-record(1).");
    g_string_append(page, ".SH COMMANDS\n");
    for (const struct command *const *command = commands; *command; command++)
        append_entry(page, (*command)->name, (*command)->summary);
    g_string_append(page, ".SH EXIT STATUS\n");
    append_entry(page, "0, 1, 2", "Success, an error, wrong usage.");
    append_entry(page, "3", "sonde diff --fail-over: the total grew by more.");
    append_entry(page, "125, 126, 127",
                 "sonde record: sonde failed, the program cannot be run, it was not found. Any "
                 "other status is the program's own.");
    g_string_append(page, ".SH ENVIRONMENT\n");
    append_entry(page, "COLUMNS", "The width of text.");
    append_entry(page, "NO_COLOR", "Turns colour off. It is only ever used on a terminal.");
    append_entry(page, "SONDE_DEBUG_PATH",
                 "More folders in which to look for separate debug files.");
    return page;
}

static bool save_page(const char *folder, const char *name, GString *page, GError **error)
{
    g_autofree char *text = g_string_free(page, false);
    g_autofree char *path = g_strdup_printf("%s/%s.1", folder, name);
    return g_file_set_contents(path, text, -1, error);
}

bool write_manual(const char *folder, GError **error)
{
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return fail(error, "cannot make %s: %s.", folder, g_strerror(errno));
    for (const struct command *const *command = commands; *command; command++) {
        g_autofree char *name = g_strconcat("sonde-", (*command)->name, NULL);
        if (!save_page(folder, name, command_page(name, *command), error))
            return false;
    }
    return save_page(folder, "sonde", main_page(), error);
}
