#include "recording/rank.h"

#include <stddef.h>
#include <sys/ioctl.h>

#include "base/syscall.h"
#include "base/text.h"

enum {
    RANK_LIMIT = 1 << 24
};

/* The first that is set wins: mpirun's ranks also inherit Slurm's variables from its daemons. */
static const struct {
    const char *rank;
    const char *world_size;
} conventions[] = {
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
    {"PMI_RANK", "PMI_SIZE"},
    {"PMIX_RANK", "SLURM_STEP_NUM_TASKS"},
    {"PALS_RANKID", "PMI_SIZE"},
};

static const char *const launchers[] = {
    "mpirun", "mpiexec", "srun", "orterun", "prterun", "prun", "oshrun", "aprun", NULL,
};

static const char *const daemons[] = {
    "orted", "prted", "prte", "hydra_pmi_proxy", "hydra_bstrap_proxy", "pmi_proxy", NULL,
};

const char *environment_value(const char *const *environment, const char *name)
{
    for (; environment && *environment; environment++) {
        const char *rest = text_after(*environment, name);
        if (rest && *rest == '=')
            return rest + 1;
    }
    return NULL;
}

static bool is_named(const char *executable, const char *const *names)
{
    /* Where several MPIs are installed, their launchers are told apart by these. */
    static const char *const suffixes[] = {"", ".openmpi", ".mpich", ".hydra", ".gforker", NULL};
    if (!executable)
        return false;
    const char *name = text_file_name(executable);
    for (; *names; names++) {
        const char *rest = text_after(name, *names);
        for (const char *const *suffix = suffixes; rest && *suffix; suffix++) {
            if (text_equal(rest, *suffix))
                return true;
        }
    }
    return false;
}

bool is_launcher(const char *executable)
{
    return is_named(executable, launchers);
}

bool is_launcher_daemon(const char *executable)
{
    return is_named(executable, daemons);
}

/* Leaves `number` alone unless the variable holds one below RANK_LIMIT. */
static bool read_number(const char *const *environment, const char *name, uint32_t *number)
{
    const char *digit = environment_value(environment, name);
    if (!digit || !*digit)
        return false;
    uint32_t value = 0;
    for (; *digit; digit++) {
        if (*digit < '0' || *digit > '9')
            return false;
        value = 10 * value + (uint32_t)(*digit - '0');
        if (value >= RANK_LIMIT)
            return false;
    }
    *number = value;
    return true;
}

static bool reads_from_terminal(void)
{
    struct winsize size;
    return raw_syscall(SYS_ioctl, 0, TIOCGWINSZ, &size) == 0;
}

/* Batch scripts and interactive shells have a SLURM_PROCID too. The former have no step, salloc's
 * shell has a step numbered near 2^32, and that of `srun --pty` has a terminal. */
static bool find_slurm_task(const char *const *environment, struct rank *rank)
{
    uint32_t step;
    if (!read_number(environment, "SLURM_PROCID", &rank->number) ||
        !(read_number(environment, "SLURM_STEP_ID", &step) ||
          read_number(environment, "SLURM_STEPID", &step)) ||
        (environment_value(environment, "SLURM_PTY_PORT") && reads_from_terminal()))
        return false;
    if (!read_number(environment, "SLURM_STEP_NUM_TASKS", &rank->world_size))
        read_number(environment, "SLURM_NTASKS", &rank->world_size);
    return true;
}

bool find_rank(const char *const *environment, const char *executable, struct rank *rank)
{
    *rank = (struct rank){0};
    if (is_launcher(executable) || is_launcher_daemon(executable))
        return false;
    for (size_t index = 0; index < sizeof conventions / sizeof *conventions; index++) {
        if (read_number(environment, conventions[index].rank, &rank->number)) {
            read_number(environment, conventions[index].world_size, &rank->world_size);
            return true;
        }
    }
    return find_slurm_task(environment, rank);
}
