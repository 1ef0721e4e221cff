#include "cli/record/job_identity.h"

#include <glib.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Open MPI 4's job numbers repeat, so its random transport key is taken too. */
static const char *const mpirun_variables[] = {"OMPI_MCA_orte_precondition_transports",
                                               "PMIX_NAMESPACE", "I_MPI_HYDRA_UUID", NULL};

static const char *const scheduler_variables[] = {
    "SLURM_JOB_ID",  "SLURM_JOBID",  "SLURM_RESTART_COUNT",
    "SLURM_STEP_ID", "SLURM_STEPID", "PALS_APID",
    "PBS_JOBID",     "LSB_JOBID",    NULL};

static int parent_of(int pid)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/status", pid);
    g_autofree char *status = NULL;
    const char *line =
        g_file_get_contents(path, &status, NULL, NULL) ? strstr(status, "\nPPid:") : NULL;
    return line ? (int)g_ascii_strtoll(line + strlen("\nPPid:"), NULL, 10) : 0;
}

/* MPICH's launcher exports no identity, but tells its daemon on every host where to call back. */
static char *hydra_control_port(void)
{
    for (int pid = getppid(); pid > 1; pid = parent_of(pid)) {
        g_autofree char *path = g_strdup_printf("/proc/%d/cmdline", pid);
        g_autofree char *words = NULL;
        size_t size;
        if (!g_file_get_contents(path, &words, &size, NULL) ||
            !g_str_has_suffix(words, "pmi_proxy"))
            continue;
        for (const char *word = words; word < words + size; word += strlen(word) + 1) {
            if (strcmp(word, "--control-port") == 0 && word + strlen(word) < words + size)
                return g_strdup(word + strlen(word) + 1);
        }
    }
    return NULL;
}

static void append_variables(GString *identity, const char *const *names)
{
    for (; *names; names++) {
        if (g_getenv(*names))
            g_string_append_printf(identity, "%s=%s ", *names, g_getenv(*names));
    }
}

/* mpirun starts only its remote daemons through the scheduler, so its ranks disagree about the
 * scheduler's variables: those count only where mpirun says nothing. */
char *job_identity(void)
{
    char *port = g_getenv("OMPI_COMM_WORLD_RANK") ? NULL : hydra_control_port();
    if (port)
        return port;
    GString *identity = g_string_new(NULL);
    append_variables(identity, mpirun_variables);
    if (identity->len == 0)
        append_variables(identity, scheduler_variables);
    g_string_append(identity, "job");
    return g_string_free(identity, FALSE);
}
