#include "cli/record/program.h"

#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/error.h"

/* Returns 0 or an errno. */
static int try_path(const char *path)
{
    if (access(path, X_OK) != 0)
        return errno;
    return g_file_test(path, G_FILE_TEST_IS_DIR) ? EISDIR : 0;
}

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
    const char *search = strchr(name, '/') ? "" : g_getenv("PATH");
    g_auto(GStrv) folders = g_strsplit(search ? search : "/bin:/usr/bin", ":", -1);
    int cause = folders[0] ? ENOENT : try_path(name);
    if (cause == 0)
        return g_strdup(name);
    for (char **folder = folders; *name && *folder; folder++) {
        g_autofree char *path = g_build_filename(**folder ? *folder : ".", name, NULL);
        int problem = try_path(path);
        if (problem == 0)
            return g_steal_pointer(&path);
        if (problem == EACCES && g_file_test(path, G_FILE_TEST_EXISTS))
            cause = problem;
    }
    *status = program_fail_to_run(name, cause, error);
    return NULL;
}

static bool has_soname(Elf *elf, const GElf_Phdr *segment)
{
    Elf_Data *data =
        elf_getdata_rawchunk(elf, (int64_t)segment->p_offset, segment->p_filesz, ELF_T_DYN);
    GElf_Dyn entry;
    for (int index = 0; data && gelf_getdyn(data, index, &entry); index++) {
        if (entry.d_tag == DT_SONAME)
            return true;
    }
    return false;
}

/* The dynamic linker itself has no interpreter either, but unlike a static PIE it has a name. */
static bool is_static(Elf *elf)
{
    GElf_Phdr segment;
    for (int index = 0; gelf_getphdr(elf, index, &segment); index++) {
        if (segment.p_type == PT_INTERP ||
            (segment.p_type == PT_DYNAMIC && has_soname(elf, &segment)))
            return false;
    }
    return true;
}

static bool changes_identity(const char *path)
{
    struct stat file;
    return stat(path, &file) == 0 && (((file.st_mode & S_ISUID) && file.st_uid != getuid()) ||
                                      ((file.st_mode & S_ISGID) && file.st_gid != getgid()));
}

static bool check_elf(const char *name, const char *path, Elf *elf, GError **error)
{
    GElf_Ehdr header;
    if (!elf || !gelf_getehdr(elf, &header))
        return true;
    if (header.e_machine != EM_X86_64 || gelf_getclass(elf) != ELFCLASS64)
        return fail(error, "%s is not a 64-bit x86 program.\nBuild it for x86-64.", name);
    if (is_static(elf))
        return fail(error,
                    "%s is statically linked, so it cannot be sampled.\n"
                    "Count it instead: sonde record --exact %s",
                    name, name);
    if (changes_identity(path))
        return fail(error,
                    "%s runs as another user or group, so it cannot be sampled.\n"
                    "Record a copy of it, which will run as you.",
                    name);
    return true;
}

bool program_check_samplable(const char *name, const char *path, GError **error)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return true;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(descriptor, ELF_C_READ, NULL);
    bool is_samplable = check_elf(name, path, elf, error);
    elf_end(elf);
    close(descriptor);
    return is_samplable;
}
