#include "cli/record/forwarding.h"

#include <stdlib.h>
#include <string.h>

#define LIST_PARAMETER "mca_base_env_list"
#define LIST_VARIABLE "OMPI_MCA_" LIST_PARAMETER

static bool is_open_mpi(const char *launcher)
{
    g_autofree char *path = realpath(launcher, NULL);
    if (!path)
        return false;
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *companion = g_build_filename(folder, "ompi_info", NULL);
    return strcmp(name, "orterun") == 0 || strcmp(name, "prterun") == 0 ||
           (g_str_has_prefix(name, "mpirun") && g_file_test(companion, G_FILE_TEST_EXISTS));
}

static char *extended_list(const struct launch_plan *plan, const char *list, const char *variable)
{
    const char *delimiter = g_environ_getenv(plan->environment, LIST_VARIABLE "_delimiter");
    return g_strjoin(delimiter ? delimiter : ";", list, variable, NULL);
}

/* Open MPI refuses -x where the user has given a list, so the list has to grow instead. */
static bool extend_users_list(struct launch_plan *plan, const char *variable)
{
    for (char **word = plan->arguments; word[0] && word[1]; word++) {
        if (strcmp(word[0], LIST_PARAMETER) == 0) {
            g_autofree char *list = word[1];
            word[1] = extended_list(plan, list, variable);
            return true;
        }
    }
    const char *list = g_environ_getenv(plan->environment, LIST_VARIABLE);
    g_autofree char *extended = list ? extended_list(plan, list, variable) : NULL;
    launch_plan_set(plan, LIST_VARIABLE, extended);
    return extended != NULL;
}

void forward_to_other_hosts(struct launch_plan *plan, const char *variable)
{
    if (!is_open_mpi(plan->file) || extend_users_list(plan, variable))
        return;
    GPtrArray *words = g_ptr_array_new();
    for (char **word = plan->arguments; *word; word++) {
        g_ptr_array_add(words, *word);
        /* Each program of the job has its own options. */
        if (word == plan->arguments || strcmp(*word, ":") == 0) {
            g_ptr_array_add(words, g_strdup("-x"));
            g_ptr_array_add(words, g_strdup(variable));
        }
    }
    g_ptr_array_add(words, NULL);
    g_free(plan->arguments);
    plan->arguments = (char **)g_ptr_array_free(words, false);
}
