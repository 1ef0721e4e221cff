/* start_child WAY PROGRAM AFTERWARDS runs a child, and then exits, execs or is killed. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void start_by_vfork(const char *way, char **command)
{
    int descriptor = open(command[0], O_RDONLY);
    if (vfork() != 0) /* NOLINT */
        return;
    if (strcmp(way, "fexecve") == 0) /* NOLINT */
        fexecve(descriptor, command, environ);
    else if (strcmp(way, "execvp") == 0)
        execvp(command[0], command);
    else
        execv(command[0], command);
    _exit(127);
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return 2;
    const char *way = argv[1], *afterwards = argv[3];
    char *command[] = {argv[2], NULL};
    int input[2];
    /* The child reads its input to the end, so it lives until this is closed. */
    if (pipe2(input, O_CLOEXEC) != 0 || dup2(input[0], STDIN_FILENO) < 0)
        return 2;
    posix_spawn_file_actions_t elsewhere;
    posix_spawn_file_actions_init(&elsewhere);
    posix_spawn_file_actions_addchdir_np(&elsewhere, "bin");

    if (strcmp(way, "posix_spawnp") == 0)
        posix_spawnp(NULL, command[0], NULL, NULL, command, environ);
    else if (strncmp(way, "posix_spawn", strlen("posix_spawn")) == 0)
        posix_spawn(NULL, command[0], strchr(way, '+') ? &elsewhere : NULL, NULL, command, environ);
    else
        start_by_vfork(way, command);
    close(input[1]);
    wait(NULL);

    if (strcmp(afterwards, "kill") == 0)
        raise(SIGKILL);
    if (strcmp(afterwards, "exec") == 0)
        execlp("true", "true", NULL);
    return 0;
}
