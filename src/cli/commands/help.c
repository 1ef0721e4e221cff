#include "cli/help.h"

static int run_help(const struct arguments *arguments, GError **error)
{
    if (arguments->operand_count == 0) {
        print_overview();
        return STATUS_SUCCESS;
    }
    const struct command *command = find_command(arguments->operands[0], error);
    if (!command)
        return STATUS_USAGE;
    print_command_help(command);
    return STATUS_SUCCESS;
}

const struct command help_command = {
    .name = "help",
    .operands = "[COMMAND]",
    .summary = "Explain a command",
    .description = "Lists the commands, or shows one command's options and examples.",
    .examples =
        (const struct command_example[]){
            {"sonde help record", "The same as sonde record --help."},
            {0},
        },
    .run = run_help,
};
