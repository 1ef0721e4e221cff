#include "launch/program.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "base/arch/architecture.h"
#include "launch/attachable.h"
#include "recording/samplable.h"
#include "support/error.h"

int program_fail_to_run(const char *name, int cause, GError **error)
{
    g_autofree char *remedy = NULL;
    bool is_bare = !strchr(name, '/');
    if (cause == ENOENT && g_file_test(name, G_FILE_TEST_EXISTS))
        remedy = is_bare ? g_strdup_printf("It is not in PATH; write ./%s for the one here.", name)
                         : g_strdup("Its interpreter is missing. In a script, check the #! line, "
                                    "also for a DOS line ending.");
    else if (cause == EACCES && !is_bare)
        remedy = g_strdup_printf("If it is a program, allow it: chmod +x %s", name);
    else
        remedy = g_strdup(is_bare ? "Check the name, and PATH." : "Check the path.");
    (void)fail(error, "cannot run %s: %s.\n%s", name, g_strerror(cause), remedy);
    return cause == ENOENT ? STATUS_NOT_FOUND : STATUS_NOT_RUNNABLE;
}

char *program_find(const char *name, int *status, GError **error)
{
    const char *search = g_getenv("PATH");
    char path[PATH_MAX];
    int cause = search_program(
        (struct program_name){name, AT_FDCWD, search ? search : "/bin:/usr/bin"}, path);
    if (cause == 0)
        return g_strdup(path);
    *status = program_fail_to_run(name, cause, error);
    return NULL;
}

bool program_is_static(const char *path)
{
    return obstacle_of((struct program_name){path, AT_FDCWD, NULL}) == OBSTACLE_STATIC;
}

bool program_check_option(const char *name, const char *path, const char *option, GError **error)
{
    return !option || !program_is_static(path) ||
           fail(error,
                "%s is statically linked, so the library for --%s cannot get into it.\n"
                "Leave out --%s, or link the program dynamically.",
                name, option, option);
}

bool program_check_samplable(const char *name, const char *path, GError **error)
{
    switch (obstacle_of((struct program_name){path, AT_FDCWD, NULL})) {
    case OBSTACLE_FOREIGN:
        return fail(error,
                    "%s is not a program for " ARCHITECTURE_NAME ".\nBuild it for this machine.",
                    name);
    case OBSTACLE_STATIC:
        return check_static_samplable(name, error);
    case OBSTACLE_IDENTITY:
        return fail(error,
                    "%s runs as another user or group, so it cannot be sampled.\n"
                    "Record a copy of it, which will run as you.",
                    name);
    default:
        return true;
    }
}
