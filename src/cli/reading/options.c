/* The options and operands that the reading commands share. */
#include <string.h>

#include "cli/reading/reading.h"
#include "formats/input.h"
#include "support/error.h"

const struct command_option selection_options[] = {
    {.name = "metric",
     .letter = 'm',
     .value = "NAME",
     .help = "What to measure: cpu or wall when sampled; Ir, Flops and others when counted. sonde "
             "info lists them."},
    {.name = "mine",
     .help = "Charge libraries and their headers to the line of your own code that called them."},
    {.name = "mine-is",
     .value = "GLOB",
     .help = "As --mine, with these source paths or modules as your own. May be repeated."},
    {.name = "focus",
     .value = "FUNCTION",
     .help = "Keep only what ran in FUNCTION, or at FILE:LINE, or below it. It may have wildcards, "
             "and be repeated."},
    {.name = "phase",
     .value = "NAME",
     .help = "Keep only this phase of the run. It may have wildcards, and be repeated."},
    {.name = "from", .value = "SECONDS", .help = "Keep only what ran after that time."},
    {.name = "to", .value = "SECONDS", .help = "Keep only what ran before that time."},
    {.name = "job", .value = "N", .help = "Keep only this job of a script that started several."},
    {.name = "rank", .value = "LIST", .help = "Keep only these MPI ranks, as in 0,4-7."},
    {.name = "thread",
     .value = "LIST",
     .help = "Keep only these threads; each process counts from 0."},
    {.name = "part",
     .value = "LIST",
     .help = "Keep only these parts of a run that was dumped in parts."},
    {.name = "no-inline", .help = "Charge inlined code to the function that holds it."},
    {.name = "internals",
     .help = "Show the inside of MPI calls, which is otherwise folded into them."},
    {.name = "exe",
     .value = "PROGRAM",
     .help = "The program that wrote gmon.out, or that perf sampled."},
    {0},
};

const struct command_option output_options[] = {
    {.name = "format",
     .letter = 'f',
     .value = "text|csv|json",
     .help = "Text shows the top rows; CSV and JSON show all."},
    {.name = "top", .letter = 'n', .value = "N", .help = "Show N rows; 0 shows all."},
    {0},
};

bool output_from_arguments(struct output *output, const struct arguments *arguments, GError **error)
{
    unsigned format = FORMAT_TEXT;
    if (!argument_choice(arguments, "format", &format, error))
        return false;
    *output = (struct output){(enum format)format, terminal_for(stdout),
                              format == FORMAT_TEXT ? DEFAULT_TEXT_ROWS : 0};
    if (!argument_number(arguments, "top", 0, UINT32_MAX, &output->top, error))
        return false;
    if (output->top == 0)
        output->top = UINT32_MAX;
    return true;
}

bool refuse_filters(const struct arguments *arguments, const char *names, const char *reason,
                    GError **error)
{
    g_auto(GStrv) list = g_strsplit(names, " ", 0);
    for (char **name = list; *name; name++) {
        if (argument_given(arguments, *name))
            return fail_usage(error, "%s cannot apply --%s here. %s\nLeave it out.",
                              arguments->command->name, *name, reason);
    }
    return true;
}

bool check_subject_operand(const struct arguments *arguments, const char *what, GError **error)
{
    const char *command = arguments->command->name;
    if (arguments->operand_count == 0)
        return fail_usage(error, "%s needs %s.\nFor example: sonde %s main", command, what,
                          command);
    /* A profile may well be named after a function, but hardly with this ending. */
    const char *first = arguments->operands[0];
    if (strstr(first, ".sonde") && is_profile(first))
        return fail(error, "%s needs %s before the profile.\nFor example: sonde %s main %s",
                    command, what, command, first);
    return true;
}
