/* Inside libc these functions call each other directly, so each needs a hook of its own. */
#include "sampler/hooks/exec.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <sys/auxv.h>

#include "recording/rank.h"
#include "recording/relay.h"
#include "recording/sampler_protocol.h"
#include "sampler/hooks/environment.h"
#include "sampler/kernel.h"
#include "sampler/lifecycle/finish.h"
#include "sampler/linking/interpose.h"
#include "sampler/linking/libc.h"
#include "sampler/process/settings.h"
#include "sampler/process/unsampled_child.h"
#include "sampler/threads/thread.h"

enum exec_way {
    EXEC_PATH,
    EXEC_SEARCH,
    EXEC_DESCRIPTOR,
};

struct exec_target {
    enum exec_way way;
    const char *path;
    int descriptor;
};

static struct program_name program_name_of(struct exec_target target)
{
    const char *search = environ ? environment_value((const char *const *)environ, "PATH") : NULL;
    if (!search)
        search = "/bin:/usr/bin";
    return (struct program_name){target.path, target.descriptor,
                                 target.way == EXEC_SEARCH ? search : NULL};
}

static int replace_image(struct exec_target target, char *const *arguments,
                         char *const *environment)
{
    char *room[environment_room(environment)];
    environment = environment_restore(environment, room);
    /* Shells try each folder of PATH in turn, which is not worth a handover each time. */
    bool is_hopeless =
        target.way == EXEC_PATH && raw_syscall(SYS_access, target.path, F_OK) == -ENOENT;
    bool is_followed = !is_hopeless && see_to_exec(program_name_of(target));
    long resumption = is_hopeless ? NOTHING_TO_RESUME : finish_for_exec(target.path, is_followed);
    uint64_t mask = signal_mask_make_real();
    if (target.way == EXEC_PATH)
        libc()->execve(target.path, arguments, environment);
    else if (target.way == EXEC_SEARCH)
        libc()->execvpe(target.path, arguments, environment);
    else
        libc()->fexecve(target.descriptor, arguments, environment);
    change_signal_mask(SIG_SETMASK, mask);
    resume_after_exec(resumption);
    return -1;
}

void hand_launcher_to_sonde(char **arguments, char **environment)
{
    struct command_line command = {(const char *)getauxval(AT_EXECFN),
                                   (const char *const *)arguments,
                                   (const char *const *)environment};
    if (!relay_launcher(&command, settings.profile, VARIABLE_PROFILE))
        return;
    uint64_t mask = signal_mask_make_real();
    raw_syscall(SYS_execve, command.path, command.arguments, command.environment);
    change_signal_mask(SIG_SETMASK, mask);
}

INTERPOSE int execve(const char *path, char *const arguments[], char *const environment[])
{
    return replace_image((struct exec_target){EXEC_PATH, path, AT_FDCWD}, arguments, environment);
}

INTERPOSE int execvpe(const char *file, char *const arguments[], char *const environment[])
{
    return replace_image((struct exec_target){EXEC_SEARCH, file, AT_FDCWD}, arguments, environment);
}

INTERPOSE int fexecve(int descriptor, char *const arguments[], char *const environment[])
{
    return replace_image((struct exec_target){EXEC_DESCRIPTOR, "", descriptor}, arguments,
                         environment);
}

INTERPOSE int execv(const char *path, char *const arguments[])
{
    return replace_image((struct exec_target){EXEC_PATH, path, AT_FDCWD}, arguments, environ);
}

INTERPOSE int execvp(const char *file, char *const arguments[])
{
    return replace_image((struct exec_target){EXEC_SEARCH, file, AT_FDCWD}, arguments, environ);
}

static int replace_image_by_list(struct exec_target target, const char *first, va_list rest,
                                 bool ends_with_environment)
{
    size_t count = 0;
    va_list counted;
    va_copy(counted, rest);
    for (const char *word = first; word; word = va_arg(counted, const char *))
        count++;
    va_end(counted);
    char *arguments[count + 1];
    arguments[0] = (char *)first;
    for (size_t index = 1; index <= count; index++)
        arguments[index] = va_arg(rest, char *);
    return replace_image(target, arguments,
                         ends_with_environment ? va_arg(rest, char *const *) : environ);
}

#define DEFINE_LIST_EXEC(name, way, ends_with_environment)                                         \
    INTERPOSE int name(const char *path, const char *first, ...)                                   \
    {                                                                                              \
        va_list rest;                                                                              \
        va_start(rest, first);                                                                     \
        int result = replace_image_by_list((struct exec_target){way, path, AT_FDCWD}, first, rest, \
                                           ends_with_environment);                                 \
        va_end(rest);                                                                              \
        return result;                                                                             \
    }

DEFINE_LIST_EXEC(execl, EXEC_PATH, false)
DEFINE_LIST_EXEC(execle, EXEC_PATH, true)
DEFINE_LIST_EXEC(execlp, EXEC_SEARCH, false)

#define DEFINE_SPAWN(name, way)                                                                    \
    INTERPOSE int name(pid_t *pid, const char *path, const posix_spawn_file_actions_t *actions,    \
                       const posix_spawnattr_t *attributes, char *const arguments[],               \
                       char *const environment[])                                                  \
    {                                                                                              \
        char *room[environment_room(environment)];                                                 \
        pid_t unwanted;                                                                            \
        pid = pid ? pid : &unwanted;                                                               \
        int error = libc()->name(pid, path, actions, attributes, arguments,                        \
                                 environment_restore(environment, room));                          \
        if (error == 0)                                                                            \
            see_to_spawned(program_name_of((struct exec_target){way, path, AT_FDCWD}), *pid);      \
        return error;                                                                              \
    }

DEFINE_SPAWN(posix_spawn, EXEC_PATH)
DEFINE_SPAWN(posix_spawnp, EXEC_SEARCH)

/* system and popen take no environment, so a restored one stands in for the program's own. */
struct loan {
    char **original;
    char **restored;
};

static struct loan lend_environment(char **room)
{
    struct loan loan = {environ, (char **)environment_restore(environ, room)};
    if (loan.restored != loan.original)
        environ = loan.restored;
    return loan;
}

static void end_loan(const struct loan *loan)
{
    if (loan->restored != loan->original && environ == loan->restored)
        environ = loan->original;
}

/* Before glibc 2.29, system forks without running the fork handlers. */
static void pause_timer(bool is_paused)
{
    if (this_thread() && is_paused)
        tick_timer_pause(&this_thread()->clock.timer);
    else if (this_thread())
        tick_timer_resume(&this_thread()->clock.timer);
}

static void end_system(void *loan)
{
    pause_timer(false);
    end_loan(loan);
}

INTERPOSE int system(const char *command)
{
    char *room[environment_room(environ)];
    struct loan loan = lend_environment(room);
    int status;
    pause_timer(true);
    pthread_cleanup_push(end_system, &loan);
    status = libc()->system(command);
    pthread_cleanup_pop(1);
    return status;
}

INTERPOSE FILE *popen(const char *command, const char *mode)
{
    char *room[environment_room(environ)];
    struct loan loan = lend_environment(room);
    FILE *stream = libc()->popen(command, mode);
    end_loan(&loan);
    return stream;
}
