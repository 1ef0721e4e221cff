#include "sampler/process/output.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/checksum.h"
#include "recording/process_file.h"
#include "recording/sampler_protocol.h"
#include "sampler/kernel.h"
#include "sampler/process/descriptors.h"
#include "sampler/process/settings.h"
#include "stacks/text.h"

static struct {
    long descriptor;
    struct stat identity;
    bool is_busy; /* Someone is appending. */
    struct process_file paths;
    char scratch[16 << 10];
} file = {.descriptor = -1};

/* In clock ticks since boot. With the pid it names a process for good, and it survives exec. */
static uint64_t process_birth(void)
{
    enum {
        FIELDS_AFTER_NAME = 20
    };
    long descriptor = raw_syscall(SYS_open, "/proc/self/stat", O_RDONLY | O_CLOEXEC);
    long length = raw_syscall(SYS_read, descriptor, file.scratch, sizeof file.scratch - 1);
    raw_syscall(SYS_close, descriptor);
    if (length <= 0)
        return 0;
    file.scratch[length] = '\0';
    const char *field = file.scratch + length;
    while (field > file.scratch && *field != ')')
        field--;
    for (int spaces = 0; *field && spaces < FIELDS_AFTER_NAME; field++)
        spaces += *field == ' ';
    return text_take_number(&field);
}

/* Containers may agree in their host's name, in a pid, and even in its birth. */
static uint32_t pid_space(void)
{
    long length = raw_syscall(SYS_readlink, "/proc/self/ns/pid", file.scratch, PATH_MAX);
    length = length < 0 ? 0 : length;
    long descriptor =
        raw_syscall(SYS_open, "/proc/sys/kernel/random/boot_id", O_RDONLY | O_CLOEXEC);
    long more = raw_syscall(SYS_read, descriptor, file.scratch + length, PATH_MAX);
    raw_syscall(SYS_close, descriptor);
    return checksum(file.scratch, (size_t)(more < 0 ? length : length + more));
}

/* Adds the host and the pid. */
static struct short_text begin_name(const char *prefix)
{
    struct utsname system = {0};
    raw_syscall(SYS_uname, &system);
    struct short_text name = {0};
    for (char *letter = system.nodename; *letter; letter++) {
        if (*letter == '/' || (*letter == '.' && letter == system.nodename))
            *letter = '_';
    }
    text_add(&name, prefix);
    text_add(&name, system.nodename);
    text_add(&name, "-");
    text_add_number(&name, (uint64_t)raw_syscall(SYS_getpid), 10);
    return name;
}

bool output_follows_static_program(void)
{
    struct short_text name = begin_name(OUTSIDE_FILE_PREFIX);
    text_add(&name, RECORDING_PROCESS_SUFFIX);
    struct process_file *paths = (struct process_file *)file.scratch;
    _Static_assert(sizeof *paths <= sizeof file.scratch, "the paths fit");
    return process_file_init(paths, settings.profile, name.data) == 0 &&
           raw_syscall(SYS_access, paths->path, F_OK) == 0;
}

static int choose_paths(void)
{
    struct short_text name = begin_name("");
    text_add(&name, "-");
    text_add_number(&name, process_birth(), 10);
    text_add(&name, "-");
    text_add_number(&name, pid_space(), 16);
    text_add(&name, RECORDING_PROCESS_SUFFIX);
    return process_file_init(&file.paths, settings.profile, name.data);
}

static long open_high(int flags)
{
    return descriptor_move_high(
        raw_syscall(SYS_open, file.paths.path, O_RDWR | O_APPEND | O_CLOEXEC | flags, 0666));
}

static long keep(long descriptor)
{
    if (descriptor < 0)
        return descriptor;
    file.descriptor = descriptor;
    return raw_syscall(SYS_fstat, descriptor, &file.identity);
}

/* Also refreshes the size in `file.identity`. */
static bool is_still_open(void)
{
    struct stat now = {0};
    if (raw_syscall(SYS_fstat, file.descriptor, &now) != 0 || now.st_dev != file.identity.st_dev ||
        now.st_ino != file.identity.st_ino)
        return false;
    file.identity = now;
    return true;
}

int output_open(void)
{
    file.is_busy = false;
    int status = choose_paths();
    return status < 0 ? status : (int)keep(open_high(O_CREAT));
}

void output_forget(void)
{
    if (is_still_open())
        raw_syscall(SYS_close, file.descriptor);
    file.descriptor = -1;
}

const char *output_name(void)
{
    return text_file_name(file.paths.path);
}

long output_size(void)
{
    long status = is_still_open() ? 0 : keep(open_high(0));
    return status < 0 ? status : file.identity.st_size;
}

int output_read(void *bytes, size_t size, long offset)
{
    long count = raw_syscall(SYS_pread64, file.descriptor, bytes, size, offset);
    return count == (long)size ? 0 : count < 0 ? (int)count : -EIO;
}

int output_truncate(long size)
{
    long status = output_size();
    return (int)(status < 0 ? status : raw_syscall(SYS_ftruncate, file.descriptor, size));
}

int output_append(struct record_buffer *buffers, size_t count)
{
    take_flag(&file.is_busy, SECOND);
    long size = output_size();
    size = process_file_append(&file.paths, size < 0 ? size : file.descriptor, buffers, count);
    drop_flag(&file.is_busy);
    return size < 0 ? (int)size : 0;
}

void output_append_from_outside(struct record_buffer *buffer)
{
    if (!take_flag(&file.is_busy, 0))
        return;
    long descriptor = raw_syscall(SYS_open, file.paths.path, O_WRONLY | O_APPEND | O_CLOEXEC);
    process_file_append_and_close(&file.paths, descriptor, buffer);
    drop_flag(&file.is_busy);
}

int output_check_stored(void)
{
    return is_still_open() ? process_file_check_stored(file.descriptor) : 0;
}

static int copy_start(long size, long draft)
{
    int status = 0;
    for (long done = 0; status == 0 && done < size; done += sizeof file.scratch) {
        size_t left = (size_t)(size - done);
        struct record_buffer piece = {.data = (uint8_t *)file.scratch,
                                      .size =
                                          left < sizeof file.scratch ? left : sizeof file.scratch};
        status =
            record_buffers_write(output_read(piece.data, piece.size, done), (int)draft, &piece, 1);
    }
    return status;
}

int output_replace(long kept, struct record_buffer *buffers, size_t count)
{
    long draft =
        output_size() < kept ? -EIO : descriptor_move_high(process_file_open_draft(&file.paths));
    int status = draft < 0 ? (int)draft : copy_start(kept, draft);
    status = record_buffers_write(status, (int)draft, buffers, count);
    status = process_file_replace(&file.paths, draft, status);
    if (status < 0) {
        raw_syscall(SYS_close, draft);
        return status;
    }
    output_forget();
    return (int)keep(draft);
}
