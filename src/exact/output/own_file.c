#include "exact/output/own_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/syscall.h"
#include "base/text.h"
#include "exact/runtime/failure.h"
#include "exact/runtime/files.h"
#include "exact/runtime/settings.h"
#include "exact/runtime/text.h"
#include "recording/count_records.h"

enum {
    LARGEST_KEPT_BUFFER = 2 << 20
};

/* Standard error may be closed or redirected, and many processes may fail alike. So the command
 * that started the run is left a file to warn by, which being empty needs no room. */
static void report_failure(struct own_file *file, int error)
{
    char path[PATH_MAX];
    text_format(path, sizeof path, "%s/" WRITE_FAILURE_PREFIX "%lu", settings.profile,
                (uint64_t)-error);
    int descriptor = file_open(path, O_WRONLY | O_CREAT);
    file_close(descriptor);
    if (descriptor < 0) {
        complain("cannot write to %s (error %lu). The profile lacks the rest of the run.\n"
                 "Choose another place with -o.",
                 settings.profile, (uint64_t)-error);
    }
    file->has_failed = true;
}

/* The program may have used up its descriptors, but is seldom at the hard limit. */
static int open_past_soft_limit(const char *path, int flags)
{
    int descriptor = file_open(path, flags);
    struct rlimit limit = {0};
    if (descriptor != -EMFILE || raw_syscall(SYS_getrlimit, RLIMIT_NOFILE, &limit) != 0)
        return descriptor;
    const struct rlimit highest = {limit.rlim_max, limit.rlim_max};
    raw_syscall(SYS_setrlimit, RLIMIT_NOFILE, &highest);
    descriptor = file_open(path, flags);
    raw_syscall(SYS_setrlimit, RLIMIT_NOFILE, &limit);
    return descriptor;
}

static void append_and_close(struct own_file *file, int descriptor, struct record_buffer *buffer)
{
    long size = process_file_append_and_close(&file->paths, descriptor, buffer);
    if (size < 0)
        report_failure(file, (int)size);
    else
        file->size = (uint64_t)size;
}

void own_file_append(struct own_file *file, struct record_buffer *buffer)
{
    if (!file->has_failed && buffer->size > 0)
        append_and_close(file, open_past_soft_limit(file->paths.path, O_WRONLY | O_APPEND), buffer);
    buffer->size = 0;
    /* Only a run's first checkpoints need a large buffer. */
    if (buffer->capacity > LARGEST_KEPT_BUFFER)
        record_buffer_deinit(buffer);
}

void own_file_init(struct own_file *file, const char *existing, const char *host)
{
    *file = (struct own_file){0};
    if (existing) {
        process_file_init(&file->paths, settings.profile, text_file_name(existing));
        int descriptor = file_open(existing, O_RDONLY);
        long size = raw_syscall(SYS_lseek, descriptor, 0, SEEK_END);
        file_close(descriptor);
        /* The program before has said why. */
        file->has_failed = size <= 0;
        file->size = (uint64_t)size;
        return;
    }
    int descriptor = -EEXIST;
    /* A long run can use one pid more than once. */
    for (uint64_t use = 1; descriptor == -EEXIST; use++) {
        char name[NAME_MAX + 1];
        text_format(name, sizeof name, "%s-%lu-%lu" RECORDING_PROCESS_SUFFIX, host,
                    (uint64_t)raw_syscall(SYS_getpid), use);
        descriptor = process_file_init(&file->paths, settings.profile, name);
        if (descriptor == 0)
            descriptor = open_past_soft_limit(file->paths.path, O_WRONLY | O_CREAT | O_EXCL);
    }
    struct record_buffer header = {0};
    recording_put_header(&header);
    append_and_close(file, descriptor, &header);
    record_buffer_deinit(&header);
}
