#include "cli/help/help.h"
#include "cli/help/manual.h"

static int run_help(const struct arguments *arguments, GError **error)
{
    const char *folder = argument_text(arguments, "manual");
    if (folder)
        return write_manual(folder, error) ? STATUS_SUCCESS : STATUS_ERROR;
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

static const struct command_option help_options[] = {
    {.name = "manual", .value = "FOLDER", .help = "Write all manual pages into FOLDER."},
    {0},
};

static const struct command_example examples[] = {
    {"sonde help record", "The same as sonde record --help."},
    {0},
};

const struct command help_command = {
    .name = "help",
    .operands = "[COMMAND]",
    .summary = "Explain a command",
    .description = "Lists the commands, or shows one command's options and examples.",
    .options = {help_options},
    .examples = examples,
    .run = run_help,
};
