#include <stdio.h>
#include <string.h>

#include "analysis/breakdown/keys.h"
#include "cli/command_line/command.h"
#include "support/error.h"

#define TOOLS "callgrind cachegrind"

/* The words of "text|csv|json", divided by spaces; NULL if it is not such a list. */
static char *split_choices(const char *text)
{
    return text && strchr(text, '|') && g_ascii_islower(*text)
               ? g_strdelimit(g_strdup(text), "|", ' ')
               : NULL;
}

static char *key_names(void)
{
    GString *names = g_string_new(NULL);
    for (enum key key = 0; key < KEY_COUNT; key++)
        g_string_append_printf(names, "%s%s", names->len ? " " : "", key_name(key));
    return g_string_free(names, false);
}

/* The words that may follow an option; NULL if it is not a fixed set. */
static char *choices_of(const struct command_option *option)
{
    char *listed = split_choices(option->value);
    if (!listed && strcmp(option->name, "by") == 0)
        return key_names();
    if (!listed && strcmp(option->name, "metric") == 0)
        return g_strdup("cpu wall Ir Flops VecFlops L1m LLm Bm CEst D1rate LLrate Brate");
    return listed;
}

static char *command_names(void)
{
    GString *names = g_string_new(NULL);
    for (const struct command *const *command = commands; *command; command++)
        g_string_append_printf(names, "%s%s", names->len ? " " : "", (*command)->name);
    return g_string_free(names, false);
}

/* NULL where the operands are files or names of functions. */
static char *operand_choices(const struct command *command)
{
    return strcmp(command->name, "help") == 0 ? command_names() : split_choices(command->operands);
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
        if (choices && option->letter)
            printf("        -%c | --%s) candidates='%s' ;;\n", option->letter, option->name,
                   choices);
        else if (choices)
            printf("        --%s) candidates='%s' ;;\n", option->name, choices);
    }
    g_autofree char *operands = operand_choices(command);
    printf("        *) [[ $current == -* ]] && candidates='%s' || candidates='%s' ;;\n"
           "        esac ;;\n",
           names->str + 1, operands ? operands : "");
}

static void print_bash(void)
{
    puts("_sonde() {\n"
         "    local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}\n"
         "    local candidates='' kept=''\n"
         "    # bash makes three words of --name=value, and zsh one.\n"
         "    if [[ $current == '=' ]]; then\n"
         "        current=\n"
         "    elif [[ $previous == '=' ]]; then\n"
         "        previous=${COMP_WORDS[COMP_CWORD - 2]}\n"
         "    elif [[ $current == --*=* ]]; then\n"
         "        previous=${current%%=*} kept=${current%%=*}=\n"
         "    fi\n"
         "    [[ $current != *,* ]] || kept=${current%,*},\n"
         "    case ${COMP_WORDS[1]} in");
    for (const struct command *const *command = commands; *command; command++)
        print_bash_case(*command);
    g_autofree char *names = command_names();
    printf(
        "    esac\n"
        "    [[ $COMP_CWORD == 1 ]] && candidates='%s --help --version'\n"
        "    [[ $previous == --tool ]] && candidates='" TOOLS "'\n"
        "    # shellcheck disable=SC2207 # No candidate has a space, and zsh has no mapfile.\n"
        "    COMPREPLY=($(compgen -P \"$kept\" -W \"$candidates\" -- \"${current#\"$kept\"}\"))\n"
        "}\n"
        "complete -o default -F _sonde sonde\n",
        names);
}

static void print_fish_option(const char *start, const struct command_option *option)
{
    g_autofree char *choices = choices_of(option);
    g_autofree char *help = g_shell_quote(option->help);
    printf("%s -l %s -d %s", start, option->name, help);
    if (option->letter)
        printf(" -s %c", option->letter);
    if (choices)
        printf(" -x -a '%s'\n", choices);
    else
        puts(option->value && !option->value_is_optional ? " -r" : "");
}

static void print_fish(void)
{
    puts("complete -c sonde -n __fish_use_subcommand -l tool -x -a '" TOOLS "'");
    for (const struct command *const *command = commands; *command; command++) {
        g_autofree char *summary = g_shell_quote((*command)->summary);
        printf("complete -c sonde -f -n __fish_use_subcommand -a %s -d %s\n", (*command)->name,
               summary);
        g_autofree char *start = g_strdup_printf(
            "complete -c sonde -n 'contains -- %s (commandline -opc)[2]'", (*command)->name);
        g_autofree char *operands = operand_choices(*command);
        if (operands)
            printf("%s -f -a '%s'\n", start, operands);
        g_autoptr(GPtrArray) options = command_options(*command);
        for (unsigned index = 0; index < options->len; index++)
            print_fish_option(start, options->pdata[index]);
    }
}

static int run_completion(const struct arguments *arguments, GError **error)
{
    const char *shell = arguments->operand_count == 1 ? arguments->operands[0] : "";
    if (strcmp(shell, "bash") == 0) {
        print_bash();
    } else if (strcmp(shell, "zsh") == 0) {
        puts("(( $+functions[compdef] )) || { autoload -U compinit && compinit; }\n"
             "autoload -U +X bashcompinit && bashcompinit");
        print_bash();
    } else if (strcmp(shell, "fish") == 0) {
        print_fish();
    } else {
        return fail_usage(error, "completion needs a shell: bash, zsh or fish.");
    }
    return STATUS_SUCCESS;
}

static const struct command_example examples[] = {
    {"eval \"$(sonde completion bash)\"", "In ~/.bashrc; likewise for zsh."},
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
