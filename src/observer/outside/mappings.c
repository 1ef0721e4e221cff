#include "observer/outside/mappings.h"

#include <elf.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "base/text.h"
#include "observer/keeper.h"
#include "observer/proc_files.h"
#include "stacks/memory.h"

/* As in "400000-452000 r-xp 00000000 08:02 173521    /usr/bin/model". */
static struct perf_mapping parse_mapping(int tid, char *line)
{
    struct perf_mapping mapping = {.pid = (uint32_t)tid};
    mapping.start = g_ascii_strtoull(line, &line, 16);
    mapping.size = g_ascii_strtoull(line + 1, &line, 16) - mapping.start;
    mapping.is_executable = line[3] == 'x';
    mapping.offset = g_ascii_strtoull(line + strlen(" r-xp"), &line, 16);
    unsigned major = (unsigned)g_ascii_strtoull(line, &line, 16);
    mapping.device = makedev(major, (unsigned)g_ascii_strtoull(line + 1, &line, 16));
    mapping.inode = g_ascii_strtoull(line, &line, 10);
    line += strspn(line, " ");
    mapping.path = *line ? line : "//anon";
    return mapping;
}

void visit_mappings(int tid, void (*visit)(void *context, const struct perf_mapping *mapping),
                    void *context)
{
    g_autofree char *maps = proc_text(tid, "maps");
    char *rest = NULL;
    for (char *line = maps ? strtok_r(maps, "\n", &rest) : NULL; line;
         line = strtok_r(NULL, "\n", &rest)) {
        struct perf_mapping mapping = parse_mapping(tid, line);
        if (line[strcspn(line, " ") + strlen(" r")] != 'w' || mapping.is_executable)
            visit(context, &mapping);
    }
}

/* An `inode` of 0 takes any file. */
static int open_regular(const char *path, uint64_t inode)
{
    struct stat file;
    bool is_it =
        stat(path, &file) == 0 && S_ISREG(file.st_mode) && (!inode || file.st_ino == inode);
    return is_it ? open(path, O_RDONLY | O_CLOEXEC) : -1;
}

static int find_file(const struct perf_mapping *mapping)
{
    int tid = (int)mapping->pid;
    g_autofree char *path = g_strdup(mapping->path);
    text_drop_suffix(path, DELETED_MARK);
    g_autofree char *top = proc_link(tid, "root");
    /* A mapping's path starts at the top of the process's mounts, which a chroot is below. */
    g_autofree char *inside =
        g_strdup_printf("/proc/%d/root/%s", tid, top ? text_after(path, top) ?: path : path);
    g_autofree char *program = proc_path(tid, "exe");
    g_autofree char *range = g_strdup_printf("/proc/%d/map_files/%" PRIx64 "-%" PRIx64, tid,
                                             mapping->start, mapping->start + mapping->size);
    /* The last needs privileges. */
    const char *const candidates[] = {path, inside, program, range};
    for (size_t index = 0; index < G_N_ELEMENTS(candidates); index++) {
        int descriptor = open_regular(candidates[index], mapping->inode);
        if (descriptor >= 0)
            return descriptor;
    }
    /* Layered file systems have other inodes in a mapping. The kernel still knows if it is gone. */
    g_autofree char *present = g_file_read_link(range, NULL);
    return g_strcmp0(present, path) == 0 ? open_regular(inside, 0) : -1;
}

struct salvage {
    const struct perf_mapping *wanted;
    int descriptor;
};

static void copy_mapping(void *context, const struct perf_mapping *mapping)
{
    const struct salvage *salvage = context;
    if (mapping->inode != salvage->wanted->inode || mapping->device != salvage->wanted->device)
        return;
    g_autofree void *bytes = g_try_malloc(mapping->size);
    if (!bytes || process_read((int)mapping->pid, mapping->start, bytes, mapping->size) != 0)
        return;
    /* The sections' headers were never loaded. */
    Elf64_Ehdr *header = bytes;
    if (mapping->offset == 0)
        header->e_shoff = header->e_shnum = header->e_shstrndx = 0;
    G_GNUC_UNUSED ssize_t written =
        pwrite(salvage->descriptor, bytes, mapping->size, (off_t)mapping->offset);
}

/* The process's memory still has a deleted library's code and unwind tables, though no names. */
static int salvage_file(const struct perf_mapping *mapping)
{
    struct salvage salvage = {mapping, memfd_create("deleted", MFD_CLOEXEC)};
    visit_mappings((int)mapping->pid, copy_mapping, &salvage);
    return salvage.descriptor;
}

int open_mapped_file(void *unused, const struct perf_mapping *mapping)
{
    (void)unused;
    int descriptor = find_file(mapping);
    if (descriptor < 0)
        return salvage_file(mapping);
    int copy = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
    if (copy >= 0)
        keeper_add_descriptor(copy);
    return descriptor;
}
