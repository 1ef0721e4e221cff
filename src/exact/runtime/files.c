#include "exact/runtime/files.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "base/pages.h"
#include "base/syscall.h"
#include "exact/runtime/text.h"

int file_open(const char *path, int flags)
{
    return (int)raw_syscall(SYS_openat, AT_FDCWD, path, flags | O_CLOEXEC, 0666);
}

void file_close(int descriptor)
{
    if (descriptor >= 0)
        raw_syscall(SYS_close, descriptor);
}

struct byte_span file_map(int descriptor)
{
    struct stat status = {0};
    raw_syscall(SYS_fstat, descriptor, &status);
    long data = raw_syscall(SYS_mmap, 0, status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (syscall_failed(data))
        return (struct byte_span){0};
    return (struct byte_span){(const uint8_t *)data, status.st_size};
}

void file_unmap(struct byte_span contents)
{
    pages_free((void *)contents.data, contents.size);
}

void file_read_link(const char *link, char target[PATH_MAX])
{
    long length = raw_syscall(SYS_readlinkat, AT_FDCWD, link, target, PATH_MAX - 1);
    target[length < 0 ? 0 : length] = '\0';
}

void file_path_of(int descriptor, char path[PATH_MAX])
{
    char link[48];
    text_format(link, sizeof link, "/proc/self/fd/%lu", (uint64_t)descriptor);
    file_read_link(link, path);
}
