/* exec kept|empty: becomes itself with that environment, and then runs itself through a shell. */
#include <errno.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "../../work.h"

extern char **environ; /* NOLINT(readability-redundant-declaration) */

DEFINE_WORK(before_exec, 0.1)
DEFINE_WORK(after_failed_exec, 0.1)
DEFINE_WORK(after_exec, 0.1)
DEFINE_WORK(in_shell, 0.1)

static void go_on(const char *self)
{
    sigset_t blocked;
    sigprocmask(SIG_BLOCK, NULL, &blocked);
    printf("SIGURG blocked: %d\n", sigismember(&blocked, SIGURG));
    if (!environ[0])
        puts("0 variables");
    fflush(stdout);
    after_exec();
    char command[4200];
    snprintf(command, sizeof command, "'%s' shell", self);
    CHECK(system(command) == 0);
}

int main(int count, char **arguments)
{
    CHECK(count == 2);
    char *self = arguments[0];
    if (strcmp(arguments[1], "shell") == 0) {
        in_shell();
    } else if (strcmp(arguments[1], "again") == 0) {
        go_on(self);
    } else {
        sigset_t all;
        sigfillset(&all);
        sigprocmask(SIG_BLOCK, &all, NULL);
        before_exec();
        CHECK(execl("/", "/", NULL) < 0 && errno == EACCES);
        after_failed_exec();
        char *none[] = {NULL};
        execle(self, self, "again", NULL, strcmp(arguments[1], "empty") == 0 ? none : environ);
        return 1;
    }
}
