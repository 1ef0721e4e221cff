#include "exact/launcher.h"

#include <errno.h>

#include "exact/kernel/signals.h"
#include "exact/program/guest_memory.h"
#include "exact/program/handover.h"
#include "exact/runtime/failure.h"
#include "exact/runtime/files.h"
#include "exact/runtime/settings.h"
#include "exact/runtime/text.h"
#include "recording/rank.h"

static struct arena scratch;

/* A file with neither ELF header nor `#!` is a shell script. */
static long open_program(struct executable *executable, const char *path, const char **arguments)
{
    long result = executable_open(executable, path, arguments, &scratch);
    if (result != -ENOEXEC)
        return result;
    size_t count = count_texts(arguments);
    const char **for_shell = must_allocate(&scratch, (count + 2) * sizeof *for_shell);
    memcpy(for_shell + 1, arguments, count * sizeof *for_shell);
    for_shell[0] = "/bin/sh";
    for_shell[1] = path;
    return executable_open(executable, for_shell[0], for_shell, &scratch);
}

static long search(struct executable *executable, char path[PATH_MAX], const char **arguments,
                   const char *folders)
{
    long verdict = -ENOENT;
    for (char *folder = must_copy(&scratch, folders), *next; folder; folder = next) {
        char *end = folder;
        while (*end && *end != ':')
            end++;
        next = *end ? end + 1 : NULL;
        *end = '\0';
        text_format(path, PATH_MAX, "%s%s%s", folder, *folder ? "/" : "", arguments[0]);
        long result = open_program(executable, path, arguments);
        if (result == 0)
            return 0;
        if (result != -ENOENT && result != -ENOTDIR)
            verdict = result;
    }
    return verdict;
}

void launch(const char **arguments, const char *const *environment)
{
    for (arguments += *arguments != NULL; *arguments && !text_equal(*arguments, "--"); arguments++)
        settings_add(*arguments);
    if (!*arguments || !*++arguments || !settings.profile)
        give_up("this is the engine behind `sonde record --exact PROGRAM`; run that instead.");

    struct executable executable;
    char path[PATH_MAX];
    const char *folders = environment_value(environment, "PATH");
    text_format(path, sizeof path, "%s", arguments[0]);
    long result = text_file_name(path) != path
                      ? open_program(&executable, path, arguments)
                      : search(&executable, path, arguments, folders ? folders : "/bin:/usr/bin");
    if (result == 0 && executable.obstacle) {
        complain("%s cannot be counted: %s.\nRun it without sonde, or count a copy of your own.",
                 arguments[0], executable.obstacle);
        leave_process(EXIT_CANNOT_RUN);
    }
    if (result == 0) {
        struct handover handover = {executable.descriptor, set_signal_mask(HELD_SIGNALS), path, ""};
        result = handover_exec(&handover, executable.arguments, environment, &scratch);
    }
    complain("cannot run %s: %s.\nCheck that it runs without sonde.", arguments[0],
             result == -ENOENT ? "it or its interpreter is not there" : strerror((int)-result));
    leave_process(result == -ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}
