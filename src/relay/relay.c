/* Turns `sonde record mpirun ./model` into `mpirun sonde record ./model`, with any launcher and on
 * any host, without understanding the launcher's options.
 *
 * The launcher passes this library to every process as LD_AUDIT, so the dynamic linker runs it
 * before it loads anything of the program's. In a rank it starts the program again under sonde.
 * Anywhere else, or if anything fails, it does nothing. It has no libc. */
#include <elf.h>
#include <fcntl.h>

#include "base/pages.h"
#include "base/syscall.h"
#include "recording/rank.h"
#include "recording/relay.h"

#define EXPORTED __attribute__((visibility("default")))

enum {
    COMMAND_SIZE_LIMIT = 64 << 10
};

EXPORTED unsigned la_version(unsigned newest);

unsigned la_version(unsigned newest)
{
    (void)newest;
    return 1;
}

static size_t count_words(const char *const *words)
{
    size_t count = 0;
    while (words[count])
        count++;
    return count;
}

/* Launchers also find programs in places where sonde would not look, such as the current folder. */
static const char *program_path(const char *name, const char *const *environment)
{
    for (const char *letter = name; *letter; letter++) {
        if (*letter == '/')
            return name;
    }
    const Elf64_auxv_t *entry = (const void *)(environment + count_words(environment) + 1);
    while (entry->a_type != AT_NULL && entry->a_type != AT_EXECFN)
        entry++;
    return entry->a_type == AT_EXECFN ? (const char *)entry->a_un.a_val : name;
}

/* Returns the size, or 0. */
static size_t read_command(const char *path, char *text)
{
    long descriptor = raw_syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return 0;
    long size = raw_syscall(SYS_read, descriptor, text, COMMAND_SIZE_LIMIT);
    raw_syscall(SYS_close, descriptor);
    return size > 0 && text[size - 1] == '\0' ? (size_t)size : 0;
}

static void rename_variable(const char *value, const char *name)
{
    __builtin_memcpy((char *)value - sizeof RELAY_VARIABLE, name, sizeof RELAY_VARIABLE - 1);
}

static void start_under_sonde(const char *command_path, const char *const *arguments,
                              const char *const *environment)
{
    size_t argument_count = count_words(arguments);
    size_t size = COMMAND_SIZE_LIMIT + (COMMAND_SIZE_LIMIT + argument_count + 1) * sizeof(char *);
    char *text = pages_allocate(size);
    size_t text_size = text ? read_command(command_path, text) : 0;
    if (text_size > 0) {
        const char **words = (const char **)(text + COMMAND_SIZE_LIMIT), **next = words;
        for (size_t offset = 0; offset < text_size; offset++) {
            if (offset == 0 || text[offset - 1] == '\0')
                *next++ = text + offset;
        }
        *next++ = program_path(arguments[0], environment);
        for (size_t index = 1; index <= argument_count; index++)
            *next++ = arguments[index];

        rename_variable(command_path, RELAYED_VARIABLE);
        raw_syscall(SYS_execve, words[0], words, environment);
        rename_variable(command_path, RELAY_VARIABLE);
    }
    pages_free(text, size);
}

__attribute__((constructor)) static void relay(int count, const char *const *arguments,
                                               const char *const *environment)
{
    const char *command_path = environment_value(environment, RELAY_VARIABLE);
    struct rank rank;
    if (command_path && count > 0 && find_rank(environment, arguments[0], &rank))
        start_under_sonde(command_path, arguments, environment);
}
