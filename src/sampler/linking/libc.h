/* libc's versions of the functions that the sampler stands in for. They are all found at once and
 * early, since they may be called in a signal handler or after vfork, where dlsym may not be. */
#pragma once

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <unistd.h>

/* sigaction under a name that sanitizers do not stand in for. */
int __sigaction(int number, const struct sigaction *wanted, struct sigaction *before);
/* Runs a library's destructors. No header declares it. */
void __cxa_finalize(void *object);

/* clang-format off */
#define LIBC_FUNCTIONS(X)                                                                          \
    X(pthread_create)                                                                              \
    X(execve) X(execvpe) X(fexecve) X(posix_spawn) X(posix_spawnp) X(system) X(popen)              \
    X(sigaction) X(__sigaction) X(signal) X(sysv_signal) X(sigaltstack)                            \
    X(sigprocmask) X(pthread_sigmask) X(sigtimedwait)                                              \
    X(sigsuspend) X(ppoll) X(pselect) X(epoll_pwait)                                               \
    X(getenv) X(_exit) X(__cxa_finalize)
/* clang-format on */

#define DECLARE_POINTER(name) __typeof__(name) *name; /* NOLINT(bugprone-macro-parentheses) */

struct libc_functions {
    LIBC_FUNCTIONS(DECLARE_POINTER)
};

const struct libc_functions *libc(void);

/* A function of libc itself, past all that stand in for it. The sampler starts before sanitizers
 * do, and theirs crash until then. Only for a plain function with one version. */
void *libc_own_function(const char *name);

/* Turns 0 or -errno into what libc would return. */
static inline int as_libc_result(int status)
{
    if (status < 0)
        errno = -status;
    return status < 0 ? -1 : 0;
}
