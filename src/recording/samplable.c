#include "recording/samplable.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/arch/architecture.h"
#include "base/syscall.h"
#include "base/text.h"

enum {
    /* As in the kernel. */
    MOST_INTERPRETERS = 5,
    INTERPRETER_LINE_SIZE = 256,
};

static bool read_at(long file, void *bytes, size_t size, uint64_t offset)
{
    return raw_syscall(SYS_pread64, file, bytes, size, offset) == (long)size;
}

static bool has_soname(long file, const Elf64_Phdr *segment)
{
    Elf64_Dyn entry = {0};
    for (size_t done = 0; done < segment->p_filesz; done += sizeof entry) {
        if (!read_at(file, &entry, sizeof entry, segment->p_offset + done))
            return false;
        if (entry.d_tag == DT_SONAME)
            return true;
    }
    return false;
}

/* The dynamic linker itself has no interpreter either, but unlike a static PIE it has a name. */
static bool is_dynamic(long file, const Elf64_Ehdr *header)
{
    Elf64_Phdr segment = {0};
    for (size_t index = 0; index < header->e_phnum; index++) {
        if (read_at(file, &segment, sizeof segment, header->e_phoff + index * sizeof segment) &&
            (segment.p_type == PT_INTERP ||
             (segment.p_type == PT_DYNAMIC && has_soname(file, &segment))))
            return true;
    }
    return false;
}

static bool changes_identity(const struct stat *file)
{
    return ((file->st_mode & S_ISUID) && file->st_uid != raw_syscall(SYS_getuid)) ||
           ((file->st_mode & S_ISGID) && file->st_gid != raw_syscall(SYS_getgid));
}

/* Returns 0, or the errno that an exec would. */
static int check_runnable(int folder, const char *path, struct stat *status)
{
    long result = raw_syscall(SYS_newfstatat, folder, path, status, AT_EMPTY_PATH);
    if (result == 0 && !S_ISREG(status->st_mode))
        return S_ISDIR(status->st_mode) ? EISDIR : EACCES;
    return (int)-(result == 0 && *path ? raw_syscall(SYS_faccessat, folder, path, X_OK) : result);
}

/* Cuts the first line of a script down to its interpreter. */
static const char *interpreter_of(char *line)
{
    char *start = line + strlen("#!");
    while (*start == ' ' || *start == '\t')
        start++;
    char *end = start;
    while ((unsigned char)*end > ' ')
        end++;
    *end = '\0';
    return start;
}

union file_start {
    Elf64_Ehdr header;
    char line[INTERPRETER_LINE_SIZE + 1];
};

static enum obstacle obstacle_in_elf(long file, const Elf64_Ehdr *header)
{
    if (memcmp(header->e_ident, ELFMAG, SELFMAG) != 0)
        return OBSTACLE_NONE;
    if (header->e_machine != ARCHITECTURE_ELF_MACHINE || header->e_ident[EI_CLASS] != ELFCLASS64)
        return OBSTACLE_FOREIGN;
    return is_dynamic(file, header) ? OBSTACLE_NONE : OBSTACLE_STATIC;
}

static enum obstacle inspect_file(int folder, const char *path, union file_start *start)
{
    struct stat status = {0};
    *start = (union file_start){.line = ""};
    if (check_runnable(folder, path, &status) != 0)
        return OBSTACLE_NONE;
    long file = *path ? raw_syscall(SYS_openat, folder, path, O_RDONLY | O_CLOEXEC) : folder;
    raw_syscall(SYS_pread64, file, start->line, INTERPRETER_LINE_SIZE, 0);
    enum obstacle obstacle = obstacle_in_elf(file, &start->header);
    if (*path)
        raw_syscall(SYS_close, file);
    /* The kernel ignores these bits on a script. */
    if (obstacle != OBSTACLE_FOREIGN && !text_after(start->line, "#!") && changes_identity(&status))
        return OBSTACLE_IDENTITY;
    return obstacle;
}

static enum obstacle obstacle_behind(int folder, const char *path, int interpreters)
{
    union file_start start;
    enum obstacle obstacle = inspect_file(folder, path, &start);
    if (obstacle != OBSTACLE_NONE || !text_after(start.line, "#!") ||
        interpreters == MOST_INTERPRETERS)
        return obstacle;
    return obstacle_behind(folder, interpreter_of(start.line), interpreters + 1);
}

/* False if the path would be too long. */
static bool join_path(char path[PATH_MAX], const char *folder, size_t length, const char *name)
{
    size_t name_size = strlen(name) + 1;
    if (length + 1 + name_size > PATH_MAX)
        return false;
    memcpy(path, folder, length);
    if (length > 0)
        path[length++] = '/';
    memcpy(path + length, name, name_size);
    return true;
}

int search_program(struct program_name program, char path[PATH_MAX])
{
    if (!program.search || text_file_name(program.path) != program.path)
        return join_path(path, "", 0, program.path)
                   ? check_runnable(program.descriptor, path, &(struct stat){0})
                   : ENAMETOOLONG;
    int cause = ENOENT;
    for (const char *folder = program.search; folder && *program.path;) {
        size_t length = 0;
        while (folder[length] && folder[length] != ':')
            length++;
        struct stat status = {0};
        int problem = join_path(path, length ? folder : ".", length ? length : 1, program.path)
                          ? check_runnable(program.descriptor, path, &status)
                          : ENAMETOOLONG;
        if (problem == 0)
            return 0;
        /* A folder that may not be searched is no reason to blame the program. */
        if (problem == EACCES && status.st_mode != 0)
            cause = EACCES;
        folder = folder[length] ? folder + length + 1 : NULL;
    }
    return cause;
}

enum obstacle obstacle_of(struct program_name program)
{
    char path[PATH_MAX];
    return search_program(program, path) == 0 ? obstacle_behind(program.descriptor, path, 0)
                                              : OBSTACLE_NONE;
}
