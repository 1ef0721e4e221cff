#include "exact/program/executable.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/syscall.h"
#include "base/text.h"
#include "exact/program/elf_file.h"
#include "exact/program/guest_memory.h"
#include "exact/runtime/failure.h"
#include "exact/runtime/files.h"

enum {
    FIRST_LINE_LIMIT = 256,
    SCRIPT_DEPTH_LIMIT = 5,
};

static long check_access(const char *path, struct stat *status)
{
    long result = raw_syscall(SYS_newfstatat, AT_FDCWD, path, status, 0);
    if (result == 0 && !S_ISREG(status->st_mode))
        return -EACCES;
    return result < 0 ? result : raw_syscall(SYS_faccessat, AT_FDCWD, path, X_OK);
}

static bool changes_identity(int descriptor, const struct stat *status)
{
    return ((status->st_mode & S_ISUID) && status->st_uid != raw_syscall(SYS_geteuid)) ||
           ((status->st_mode & S_ISGID) && status->st_gid != raw_syscall(SYS_getegid)) ||
           (raw_syscall(SYS_geteuid) != 0 &&
            raw_syscall(SYS_fgetxattr, descriptor, "security.capability", NULL, 0) > 0);
}

static long check_elf(struct executable *executable, struct byte_span contents,
                      const struct stat *status)
{
    struct elf_file file;
    struct stat linker_status;
    if (contents.size < SELFMAG || memcmp(contents.data, ELFMAG, SELFMAG) != 0)
        return -ENOEXEC;
    if (!elf_open(&file, contents))
        executable->obstacle = "it is not an x86-64 program";
    else if (changes_identity(executable->descriptor, status))
        executable->obstacle = "it runs with privileges of its own";
    else if (elf_interpreter(&file))
        return check_access(elf_interpreter(&file), &linker_status);
    return 0;
}

static bool is_blank(char letter)
{
    return letter == ' ' || letter == '\t';
}

/* Returns the script's interpreter, which it puts in front of the arguments; NULL if it has none.
 */
static const char *add_interpreter(struct executable *executable, struct byte_span contents,
                                   const char *script, struct arena *scratch)
{
    size_t length = 2;
    while (length < contents.size && length < FIRST_LINE_LIMIT - 1 && contents.data[length] != '\n')
        length++;
    while (is_blank((char)contents.data[length - 1]))
        length--;
    char *name = must_have(arena_copy_text(scratch, (const char *)contents.data + 2, length - 2));
    while (is_blank(*name))
        name++;
    char *option = name;
    while (*option && !is_blank(*option))
        option++;
    while (is_blank(*option))
        *option++ = '\0';

    const char **rest = executable->arguments + (executable->arguments[0] != NULL);
    size_t count = count_texts(rest);
    const char **next = executable->arguments = must_allocate(scratch, (count + 4) * sizeof *next);
    *next++ = name;
    if (*option)
        *next++ = option;
    *next++ = script;
    memcpy(next, rest, count * sizeof *next);
    return *name ? name : NULL;
}

long executable_open(struct executable *executable, const char *path, const char **arguments,
                     struct arena *scratch)
{
    *executable = (struct executable){.descriptor = -1, .arguments = arguments};
    for (unsigned depth = 0; path && depth <= SCRIPT_DEPTH_LIMIT; depth++) {
        struct stat status = {0};
        long result = check_access(path, &status);
        if (result < 0)
            return result;
        executable->descriptor = file_open(path, O_RDONLY);
        if (executable->descriptor < 0) {
            executable->obstacle = "it cannot be read";
            return 0;
        }
        struct byte_span contents = file_map(executable->descriptor);
        bool is_script = contents.size >= 2 && memcmp(contents.data, "#!", 2) == 0;
        if (is_script)
            path = add_interpreter(executable, contents, path, scratch);
        else
            result = check_elf(executable, contents, &status);
        file_unmap(contents);
        if (!is_script && result == 0)
            return 0;
        file_close(executable->descriptor);
        executable->descriptor = -1;
        if (!is_script)
            return result;
    }
    return path ? -ELOOP : -ENOEXEC;
}
