#include "optional_hooks/io/descriptors.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/syscall.h"
#include "base/text.h"
#include "recording/io_records.h"
#include "stacks/text.h"

enum {
    DESCRIPTOR_LIMIT = 1 << 16, /* Higher ones are looked up each time. */
    /* Hooks may run on a signal handler's small stack. Longer paths go to OTHER_FILES. */
    PATH_ROOM = 1024,
};

union entry {
    struct {
        uint32_t member;
        uint16_t group;
        bool is_known, is_written;
    };
    uint64_t bits;
};

static union entry entries[DESCRIPTOR_LIMIT];
static unsigned entry_end;
static long owner;

static union entry entry_of(unsigned descriptor)
{
    return (union entry){.bits = descriptor < DESCRIPTOR_LIMIT
                                     ? __atomic_load_n(&entries[descriptor].bits, __ATOMIC_RELAXED)
                                     : 0};
}

/* A child of vfork has descriptors of its own, but its parent's table. */
static void set_entry(unsigned descriptor, union entry entry)
{
    if (descriptor >= DESCRIPTOR_LIMIT || entry.bits == entry_of(descriptor).bits ||
        raw_syscall(SYS_getpid) != owner)
        return;
    __atomic_store_n(&entries[descriptor].bits, entry.bits, __ATOMIC_RELAXED);
    unsigned end = __atomic_load_n(&entry_end, __ATOMIC_RELAXED);
    while (end <= descriptor && !__atomic_compare_exchange_n(&entry_end, &end, descriptor + 1, true,
                                                             __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        continue;
}

void descriptors_start(void)
{
    memset(entries, 0, entry_end * sizeof *entries);
    entry_end = 0;
    owner = raw_syscall(SYS_getpid);
}

/* Returns its length, or a negative number. Two letters of room are left after it. */
static long read_descriptor_path(int descriptor, char *path)
{
    struct short_text link = {0};
    text_add(&link, descriptor == AT_FDCWD ? "/proc/thread-self/cwd" : "/proc/thread-self/fd/");
    if (descriptor != AT_FDCWD)
        text_add_number(&link, (uint64_t)descriptor, 10);
    long length = raw_syscall(SYS_readlink, link.data, path, PATH_ROOM - 2);
    if (length < 0 || length == PATH_ROOM - 2)
        return -1;
    path[length] = '\0';
    text_drop_suffix(path, DELETED_MARK);
    return (long)strlen(path);
}

static __attribute__((noinline)) struct file look_up(int descriptor, bool is_writing)
{
    static const char streams[][sizeof "[standard output]"] = {
        "[standard input]", "[standard output]", "[standard error]"};
    char path[PATH_ROOM];
    if (read_descriptor_path(descriptor, path) < 0)
        return (struct file){OTHER_FILES, 0};
    if (descriptor <= STDERR_FILENO && (*path != '/' || text_after(path, "/dev/pts/")))
        memcpy(path, streams[descriptor], sizeof *streams);
    else if (*path != '/' || text_after(path, "/memfd:"))
        return (struct file){NOT_A_FILE, 0};
    return file_named(path, is_writing);
}

struct file descriptor_file(int descriptor, bool is_writing)
{
    union entry entry = entry_of((unsigned)descriptor);
    if (entry.is_known && (entry.is_written || !is_writing))
        return (struct file){entry.group, entry.member};
    struct file file =
        entry.is_known ? (struct file){entry.group, entry.member} : look_up(descriptor, is_writing);
    set_entry((unsigned)descriptor,
              (union entry){{file.member, (uint16_t)file.group, true, is_writing}});
    return file;
}

struct file known_file(int descriptor)
{
    union entry entry = entry_of((unsigned)descriptor);
    return (struct file){entry.is_known ? entry.group : NOT_A_FILE, entry.member};
}

/* Appends the parts of `path` to a folder's, without "." and "..". Links stay as they are named. */
static bool append_parts(char *whole, size_t length, const char *path)
{
    while (*path) {
        size_t part = strcspn(path, "/");
        if (part == 2 && text_after(path, "..")) {
            while (length > 0 && whole[--length] != '/')
                continue;
        } else if (part > 1 || (part == 1 && *path != '.')) {
            if (length + 1 + part >= PATH_ROOM - 2)
                return false;
            whole[length++] = '/';
            memcpy(whole + length, path, part);
            length += part;
        }
        path += part + (path[part] == '/');
    }
    whole[length] = length == 0 ? '/' : '\0';
    whole[length + 1] = '\0';
    return true;
}

/* getcwd is faster, but a program's own filter need not allow it. */
static long read_folder_path(int folder, char *path)
{
    return folder == AT_FDCWD && !sampler->has_own_filter()
               ? raw_syscall(SYS_getcwd, path, PATH_ROOM - 2) - 1
               : read_descriptor_path(folder, path);
}

struct file path_file(int folder, const char *path, bool is_for_writing)
{
    if (!*path && folder != AT_FDCWD)
        return descriptor_file(folder, false);
    char whole[PATH_ROOM];
    long length = *path == '/' ? 0 : read_folder_path(folder, whole);
    if (length < 0 || !append_parts(whole, length == 1 ? 0 : (size_t)length, path))
        return (struct file){OTHER_FILES, 0};
    return file_named(whole, is_for_writing);
}

void descriptor_opened(int descriptor, struct file file)
{
    set_entry((unsigned)descriptor,
              (union entry){{file.member, (uint16_t)file.group, true, false}});
}

void descriptor_note_size(int descriptor, uint64_t pending)
{
    union entry entry = entry_of((unsigned)descriptor);
    struct stat status;
    if (entry.is_written && entry.member && raw_syscall(SYS_fstat, descriptor, &status) == 0 &&
        S_ISREG(status.st_mode))
        file_note_size((struct file){entry.group, entry.member},
                       (uint64_t)status.st_size + pending);
}

void descriptors_note_sizes(void)
{
    for (unsigned descriptor = 0; descriptor < __atomic_load_n(&entry_end, __ATOMIC_RELAXED);
         descriptor++)
        descriptor_note_size((int)descriptor, 0);
}

void descriptors_closing(unsigned first, unsigned last)
{
    for (unsigned descriptor = first;
         descriptor <= last && descriptor < __atomic_load_n(&entry_end, __ATOMIC_RELAXED);
         descriptor++) {
        descriptor_note_size((int)descriptor, 0);
        set_entry(descriptor, (union entry){.bits = 0});
    }
}
