#include <stdio.h>
#include <string.h>

#include "cli/command_line/command.h"
#include "support/error.h"

/* The words that may follow an option, divided by spaces; NULL if it is not a fixed set. */
static char *choices_of(const struct command_option *option)
{
    if (strcmp(option->name, "by") == 0)
        return g_strdup("function line loop file module class region thread rank process part");
    if (strcmp(option->name, "metric") == 0)
        return g_strdup("cpu wall Ir Flops VecFlops L1m LLm Bm CEst D1rate LLrate Brate");
    return option->value && strchr(option->value, '|')
               ? g_strdelimit(g_strdup(option->value), "|", ' ')
               : NULL;
}

static void print_bash_case(const struct command *command)
{
    g_autoptr(GPtrArray) options = command_options(command);
    g_autoptr(GString) names = g_string_new(NULL);
    printf("    %s)\n        case $previous in\n", command->name);
    for (unsigned index = 0; index < options->len; index++) {
        const struct command_option *option = options->pdata[index];
        g_autofree char *choices = choices_of(option);
        g_string_append_printf(names, " --%s", option->name);
        if (choices)
            printf("        --%s) candidates='%s' ;;\n", option->name, choices);
    }
    printf("        *) [[ $current == -* ]] && candidates='%s' ;;\n        esac ;;\n",
           names->str + 1);
}

static void print_bash(void)
{
    g_autoptr(GString) names = g_string_new(NULL);
    puts("_sonde() {\n"
         "    local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} "
         "candidates=\n"
         "    case ${COMP_WORDS[1]} in");
    for (const struct command *const *command = commands; *command; command++) {
        print_bash_case(*command);
        g_string_append_printf(names, "%s ", (*command)->name);
    }
    printf("    esac\n"
           "    [[ $COMP_CWORD == 1 || $previous == help ]] && candidates='%s--help --version'\n"
           "    # shellcheck disable=SC2207 # No candidate has a space, and zsh has no mapfile.\n"
           "    COMPREPLY=($(compgen -W \"$candidates\" -- \"$current\"))\n"
           "}\n"
           "complete -o default -F _sonde sonde\n",
           names->str);
}

static void print_fish(void)
{
    for (const struct command *const *command = commands; *command; command++) {
        g_autofree char *summary = g_shell_quote((*command)->summary);
        printf("complete -c sonde -f -n __fish_use_subcommand -a %s -d %s\n", (*command)->name,
               summary);
        g_autoptr(GPtrArray) options = command_options(*command);
        for (unsigned index = 0; index < options->len; index++) {
            const struct command_option *option = options->pdata[index];
            g_autofree char *choices = choices_of(option);
            g_autofree char *help = g_shell_quote(option->help);
            printf("complete -c sonde -n '__fish_seen_subcommand_from %s' -l %s -d %s",
                   (*command)->name, option->name, help);
            if (choices)
                printf(" -x -a '%s'\n", choices);
            else
                puts(option->value && !option->value_is_optional ? " -r" : "");
        }
    }
}

static int run_completion(const struct arguments *arguments, GError **error)
{
    const char *shell = arguments->operand_count == 1 ? arguments->operands[0] : "";
    if (strcmp(shell, "bash") == 0) {
        print_bash();
    } else if (strcmp(shell, "zsh") == 0) {
        puts("autoload -U +X bashcompinit && bashcompinit");
        print_bash();
    } else if (strcmp(shell, "fish") == 0) {
        print_fish();
    } else {
        return fail_usage(error, "completion needs a shell: bash, zsh or fish.");
    }
    return STATUS_SUCCESS;
}

static const struct command_example examples[] = {
    {"eval \"$(sonde completion bash)\"", "In ~/.bashrc; likewise for zsh, after compinit."},
    {"sonde completion fish | source", "In config.fish."},
    {0},
};

const struct command completion_command = {
    .name = "completion",
    .operands = "bash|zsh|fish",
    .summary = "Print a shell's completion script",
    .description = "Prints a script that makes the Tab key complete sonde's commands and options.",
    .examples = examples,
    .run = run_completion,
};
