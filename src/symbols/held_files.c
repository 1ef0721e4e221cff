#include "symbols/held_files.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/array.h"

struct held_file {
    dev_t device;
    ino_t inode;
    int descriptor;
};

static struct held_file *held;
static size_t held_count;

void symbols_hold_file(const char *path)
{
    struct stat status;
    struct rlimit descriptors;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
        getrlimit(RLIMIT_NOFILE, &descriptors) != 0 || held_count >= descriptors.rlim_cur / 4)
        return;
    for (size_t file = 0; file < held_count; file++) {
        if (held[file].device == status.st_dev && held[file].inode == status.st_ino)
            return;
    }
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor >= 0)
        array_append(held, held_count,
                     (struct held_file){status.st_dev, status.st_ino, descriptor});
}

static uint64_t modified_of(const struct stat *status)
{
    return (uint64_t)status->st_mtim.tv_sec * 1000000000 + (uint64_t)status->st_mtim.tv_nsec;
}

uint64_t file_modified(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? modified_of(&status) : 0;
}

static struct binary *open_if_identical(const char *path, const struct binary_identity *identity)
{
    struct stat status;
    if (!identity->build_id && (identity->size || identity->modified) &&
        (stat(path, &status) != 0 || (uint64_t)status.st_size != identity->size ||
         modified_of(&status) != identity->modified))
        return NULL;
    struct binary *binary = binary_open(path);
    if (binary && identity->build_id && g_strcmp0(binary->build_id, identity->build_id) != 0)
        g_clear_pointer(&binary, binary_close);
    return binary;
}

struct binary *binary_open_identical(const struct binary_identity *identity)
{
    struct binary *binary = identity->path ? open_if_identical(identity->path, identity) : NULL;
    bool can_be_recognised = identity->build_id || identity->modified;
    for (size_t file = 0; !binary && can_be_recognised && file < held_count; file++) {
        g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", held[file].descriptor);
        binary = open_if_identical(path, identity);
    }
    return binary;
}
