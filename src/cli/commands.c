#include "cli/command_line/command.h"

extern const struct command record_command;
extern const struct command report_command;
extern const struct command callers_command;
extern const struct command callees_command;
extern const struct command tree_command;
extern const struct command annotate_command;
extern const struct command advise_command;
extern const struct command roofline_command;
extern const struct command openmp_command;
extern const struct command mpi_command;
extern const struct command io_command;
extern const struct command locks_command;
extern const struct command memory_command;
extern const struct command scale_command;
extern const struct command merge_command;
extern const struct command info_command;
extern const struct command diff_command;
extern const struct command html_command;
extern const struct command export_command;
extern const struct command doctor_command;
extern const struct command control_command;
extern const struct command completion_command;
extern const struct command help_command;

// clang-format off
const struct command *const commands[] = {
    &record_command,
    &report_command,
    &callers_command,
    &callees_command,
    &tree_command,
    &annotate_command,
    &advise_command,
    &html_command,
    &scale_command,
    &openmp_command,
    &mpi_command,
    &locks_command,
    &roofline_command,
    &memory_command,
    &io_command,
    &diff_command,
    &info_command,
    &merge_command,
    &export_command,
    &doctor_command,
    &control_command,
    &completion_command,
    &help_command,
    NULL,
};
// clang-format on
