#include "callgrind/run.h"

#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "callgrind/dumps/dump_writer.h"
#include "callgrind/dumps/subject.h"
#include "callgrind/engine_settings.h"
#include "launch/exact_launch.h"
#include "observer/keeper.h"
#include "support/error.h"
#include "symbols/binary.h"

static bool allow_stack(uint64_t size, GError **error)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_STACK, &limit) != 0 || limit.rlim_cur >= size)
        return true;
    limit.rlim_cur = size;
    return setrlimit(RLIMIT_STACK, &limit) == 0 ||
           fail(error, "--main-stacksize is above the hard limit.\nSee: ulimit -H -s");
}

/* Whoever waits for the program to close a descriptor must not wait for the dump writer too. */
static void close_inherited(void)
{
    g_autoptr(GDir) descriptors = g_dir_open("/proc/self/fd", 0, NULL);
    for (const char *name; descriptors && (name = g_dir_read_name(descriptors));) {
        int descriptor = atoi(name);
        bool is_output = descriptor == STDOUT_FILENO || descriptor == STDERR_FILENO;
        if (!is_output && fcntl(descriptor, F_GETFD) == 0)
            close(descriptor);
    }
}

static _Noreturn void become_dump_writer(struct dump_writer *writer)
{
    pid_t program = getppid();
    /* A signal that ends the job must leave the dump writer to write what was counted. */
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    setsid();
    pid_t orphan = fork();
    if (orphan != 0)
        _exit(orphan < 0);
    prctl(PR_SET_NAME, "sonde-dumps");
    close_inherited();
    /* Otherwise the tables of each step stay in the heap during the next. */
    mallopt(M_MMAP_THRESHOLD, 1 << 20);
    if (writer->options->debug_path)
        g_setenv("SONDE_DEBUG_PATH", writer->options->debug_path, true);
    if (writer->options->trusts_debug_path)
        binary_trust_debug_folder(writer->options->debug_path);
    keeper_start(program, NULL);
    dump_writer_work(writer);
    dump_writer_destroy(writer);
    _exit(0);
}

static bool start_dump_writer(struct dump_writer *writer, GError **error)
{
    pid_t parent = fork();
    if (parent == 0)
        become_dump_writer(writer);
    int status = parent < 0;
    if (parent > 0)
        waitpid(parent, &status, 0);
    return status == 0 || fail(error, "cannot start another process.\nSee: ulimit -u");
}

bool become_counted_program(const struct valgrind_options *options, GError **error)
{
    g_autoptr(GPtrArray) settings = g_ptr_array_new_with_free_func(g_free);
    g_auto(GStrv) caches = NULL;
    if (!add_simulation_settings(settings, options, &caches, error) ||
        !allow_stack(options->stack_size, error))
        return false;
    OWNED(dump_writer) *writer = dump_writer_create(options, caches, error);
    const char *keeper = keeper_listen();
    if (!writer || !start_dump_writer(writer, error))
        return false;
    add_engine_settings(settings, options, writer->socket_name);
    g_ptr_array_add(settings, NULL);
    g_auto(GStrv) line = exact_command_line(
        writer->engine, &(struct directions){.profile = writer->folder, .keeper = keeper},
        (const char *const *)settings->pdata, (const char *const *)options->command);
    execv(writer->engine, line);
    return fail(error, "cannot run %s: %s.\nInstall sonde again.", writer->engine,
                g_strerror(errno));
}
