/* The functions by which programs and their libraries reach files. They are defined under other
 * names in C, so that no header's declaration or inline wrapper has to agree. */
#include <aio.h>
#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>

#include "optional_hooks/io/calls.h"

/* A hook passes on all that the function may take, as whole registers. Its `body` can name them. */
#define HOOK(type, name, body)                                                                     \
    INTERPOSE type hook_##name(long a, long b, long c, long d, long e, long f) __asm__(#name);     \
    type hook_##name(long a, long b, long c, long d, long e, long f)                               \
    {                                                                                              \
        __auto_type next = NEXT_NAMED(hook_##name, #name);                                         \
        body;                                                                                      \
    }
#define PASS next(a, b, c, d, e, f)

#define ON_DESCRIPTOR(type, name, operation, descriptor)                                           \
    HOOK(type, name,                                                                               \
         COUNTED(PASS, count_on_descriptor(operation, (int)(descriptor), result, began, CALLER)))
#define ON_PATH(name, operation, folder, path)                                                     \
    HOOK(int, name,                                                                                \
         COUNTED(PASS, count_on_path(operation, (int)(folder), (const char *)(path), result,       \
                                     began, CALLER)))
#define OPENING(name, folder, path, flags)                                                         \
    HOOK(int, name,                                                                                \
         COUNTED(PASS, count_opening((int)(folder), (const char *)(path),                          \
                                     ((flags)&O_ACCMODE) != O_RDONLY, result, began, CALLER)))
#define COPYING(name, from, to)                                                                    \
    HOOK(long, name, COUNTED(PASS, count_copy((int)(from), (int)(to), result, began, CALLER)))
#define CLOSING(name, descriptor)                                                                  \
    HOOK(int, name, struct file file = file_before_closing(descriptor);                            \
         COUNTED(PASS, count_on_file(IO_OTHER, file, result, began, CALLER)))
#define REPLACING(name, first, last)                                                               \
    HOOK(int, name, if (is_counting) descriptors_closing((unsigned)(first), (unsigned)(last));     \
         return PASS)

/* The writing gets the time. */
static void count_copy(int from, int to, long result, uint64_t began, uintptr_t caller)
{
    count_on_descriptor(IO_WRITE, to, result, began, caller);
    count_on_descriptor(IO_READ, from, result, ticks_now(), caller);
}

/* The C library's own threads did the work, and only its size is known. */
static void count_request(const struct aiocb *request, long result, uintptr_t caller)
{
    enum {
        LARGE_FILE_BIT = 128
    };
    int code = request->aio_lio_opcode & ~LARGE_FILE_BIT;
    if (code == LIO_READ || code == LIO_WRITE)
        count_on_descriptor(code == LIO_READ ? IO_READ : IO_WRITE, request->aio_fildes, result,
                            ticks_now(), caller);
}

// clang-format off
ON_DESCRIPTOR(long, read, IO_READ, a)
ON_DESCRIPTOR(long, pread, IO_READ, a)
ON_DESCRIPTOR(long, pread64, IO_READ, a)
ON_DESCRIPTOR(long, readv, IO_READ, a)
ON_DESCRIPTOR(long, preadv, IO_READ, a)
ON_DESCRIPTOR(long, preadv64, IO_READ, a)
ON_DESCRIPTOR(long, preadv2, IO_READ, a)
ON_DESCRIPTOR(long, preadv64v2, IO_READ, a)
ON_DESCRIPTOR(long, __read_chk, IO_READ, a)
ON_DESCRIPTOR(long, __pread_chk, IO_READ, a)
ON_DESCRIPTOR(long, __pread64_chk, IO_READ, a)

ON_DESCRIPTOR(long, write, IO_WRITE, a)
ON_DESCRIPTOR(long, pwrite, IO_WRITE, a)
ON_DESCRIPTOR(long, pwrite64, IO_WRITE, a)
ON_DESCRIPTOR(long, writev, IO_WRITE, a)
ON_DESCRIPTOR(long, pwritev, IO_WRITE, a)
ON_DESCRIPTOR(long, pwritev64, IO_WRITE, a)
ON_DESCRIPTOR(long, pwritev2, IO_WRITE, a)
ON_DESCRIPTOR(long, pwritev64v2, IO_WRITE, a)

COPYING(sendfile, b, a)
COPYING(sendfile64, b, a)
COPYING(copy_file_range, a, c)
COPYING(splice, a, c)
HOOK(long, aio_return, long result = PASS; if (is_counting) count_request((void *)a, result, CALLER); return result)
HOOK(long, aio_return64, long result = PASS; if (is_counting) count_request((void *)a, result, CALLER); return result)

OPENING(open, AT_FDCWD, a, b)
OPENING(open64, AT_FDCWD, a, b)
OPENING(__open_2, AT_FDCWD, a, b)
OPENING(__open64_2, AT_FDCWD, a, b)
OPENING(openat, a, b, c)
OPENING(openat64, a, b, c)
OPENING(__openat_2, a, b, c)
OPENING(__openat64_2, a, b, c)
OPENING(creat, AT_FDCWD, a, O_WRONLY)
OPENING(creat64, AT_FDCWD, a, O_WRONLY)
OPENING(mkstemp, AT_FDCWD, a, O_RDWR)
OPENING(mkstemp64, AT_FDCWD, a, O_RDWR)
OPENING(mkostemp, AT_FDCWD, a, O_RDWR)
OPENING(mkostemp64, AT_FDCWD, a, O_RDWR)

ON_PATH(stat, IO_STAT, AT_FDCWD, a)
ON_PATH(stat64, IO_STAT, AT_FDCWD, a)
ON_PATH(lstat, IO_STAT, AT_FDCWD, a)
ON_PATH(lstat64, IO_STAT, AT_FDCWD, a)
ON_PATH(access, IO_STAT, AT_FDCWD, a)
ON_PATH(fstatat, IO_STAT, a, b)
ON_PATH(fstatat64, IO_STAT, a, b)
ON_PATH(statx, IO_STAT, a, b)
ON_PATH(faccessat, IO_STAT, a, b)
ON_DESCRIPTOR(int, fstat, IO_STAT, a)
ON_DESCRIPTOR(int, fstat64, IO_STAT, a)

/* Programs that were built before glibc 2.33 pass a version first. */
ON_PATH(__xstat, IO_STAT, AT_FDCWD, b)
ON_PATH(__xstat64, IO_STAT, AT_FDCWD, b)
ON_PATH(__lxstat, IO_STAT, AT_FDCWD, b)
ON_PATH(__lxstat64, IO_STAT, AT_FDCWD, b)
ON_PATH(__fxstatat, IO_STAT, b, c)
ON_PATH(__fxstatat64, IO_STAT, b, c)
ON_DESCRIPTOR(int, __fxstat, IO_STAT, b)
ON_DESCRIPTOR(int, __fxstat64, IO_STAT, b)

ON_DESCRIPTOR(int, fsync, IO_OTHER, a)
ON_DESCRIPTOR(int, fdatasync, IO_OTHER, a)
ON_DESCRIPTOR(int, ftruncate, IO_OTHER, a)
ON_DESCRIPTOR(int, ftruncate64, IO_OTHER, a)
ON_DESCRIPTOR(int, fallocate, IO_OTHER, a)
ON_DESCRIPTOR(int, fallocate64, IO_OTHER, a)
ON_DESCRIPTOR(int, flock, IO_OTHER, a)
ON_DESCRIPTOR(long, lseek, IO_OTHER, a)
ON_DESCRIPTOR(long, lseek64, IO_OTHER, a)
ON_PATH(unlink, IO_OTHER, AT_FDCWD, a)
ON_PATH(remove, IO_OTHER, AT_FDCWD, a)
ON_PATH(rename, IO_OTHER, AT_FDCWD, a)
ON_PATH(mkdir, IO_OTHER, AT_FDCWD, a)
ON_PATH(rmdir, IO_OTHER, AT_FDCWD, a)
ON_PATH(unlinkat, IO_OTHER, a, b)
ON_PATH(renameat, IO_OTHER, a, b)
ON_PATH(mkdirat, IO_OTHER, a, b)

CLOSING(close, (int)a)
CLOSING(closedir, a ? dirfd((DIR *)a) : -1)
REPLACING(dup2, b, b)
REPLACING(dup3, b, b)
REPLACING(close_range, a, b)
REPLACING(closefrom, a, -1)
REPLACING(pclose, fileno((FILE *)a), fileno((FILE *)a))
// clang-format on
