#include "formats/perf/binaries.h"

#include <fcntl.h>
#include <linux/fs.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "perf/mapped_files.h"
#include "symbols/held_files.h"

/* `path` may be NULL. */
static int open_build(const char *path, struct byte_span build_id)
{
    struct binary *binary = path ? binary_open(path) : NULL;
    bool is_same = binary && is_same_build(build_id, binary);
    g_clear_pointer(&binary, binary_close);
    return is_same ? open(path, O_RDONLY | O_CLOEXEC) : -1;
}

/* A linker may well get the inode of the file that it has just removed. */
static int open_if_unchanged(const struct binary_search *search, const char *path,
                             const struct perf_mapping *mapping)
{
    int descriptor = open_build(path, mapping->build_id);
    if (descriptor < 0)
        return -1;
    struct stat status;
    unsigned long generation = 0;
    if (mapping->generation)
        ioctl(descriptor, FS_IOC_GETVERSION, &generation);
    if (fstat(descriptor, &status) == 0 && (!mapping->inode || mapping->inode == status.st_ino) &&
        (!generation || generation == mapping->generation) &&
        file_modified(path) <= search->recorded)
        return descriptor;
    close(descriptor);
    return -1;
}

/* perf record and perf archive keep copies by build id, in a folder each or, long ago, as is. */
static int open_elsewhere(const struct binary_search *search, const char *name,
                          struct byte_span build_id)
{
    g_autofree char *id = hexadecimal(build_id);
    g_autofree char *usual_cache = g_build_filename(g_get_home_dir(), ".debug", NULL);
    g_autofree char *entry = g_strdup_printf(
        "%s/.build-id/%.2s/%s", g_getenv("PERF_BUILDID_DIR") ?: usual_cache, id, id + 2);
    g_autofree char *cached =
        g_build_filename(entry, strcmp(name, VDSO_PATH) ? "elf" : "vdso", NULL);
    g_autofree char *beside = g_build_filename(search->folder, name, NULL);
    const char *const places[] = {search->executable, beside, cached, entry};
    int descriptor = -1;
    for (size_t index = 0; index < G_N_ELEMENTS(places) && descriptor < 0; index++)
        descriptor = open_build(places[index], build_id);
    return descriptor;
}

int open_sampled_binary(void *context, const struct perf_mapping *mapping)
{
    const struct binary_search *search = context;
    g_autofree char *path = g_strdup(mapping->path);
    text_drop_suffix(path, DELETED_MARK);
    const char *name = text_file_name(path);
    bool has_id = mapping->build_id.size > 0;
    int descriptor =
        has_id ? open_build(path, mapping->build_id) : open_if_unchanged(search, path, mapping);
    if (descriptor >= 0)
        return descriptor;
    if (has_id)
        descriptor = open_elsewhere(search, name, mapping->build_id);
    else if (search->executable && strcmp(text_file_name(search->executable), name) == 0)
        descriptor = open_build(search->executable, mapping->build_id);
    /* Naming looks for it at its path, and then among the held files. */
    if (descriptor >= 0)
        symbols_hold_file(fcntl(descriptor, F_DUPFD_CLOEXEC, 0));
    return descriptor;
}

/* The kernel's release is at the end of the file. Without it, this very boot must have made it. */
static bool ran_on_this_kernel(const struct binary_search *search, const struct perf_file *file)
{
    struct utsname own;
    if (file->kernel_release)
        return uname(&own) == 0 && strcmp(file->kernel_release, own.release) == 0;
    return search->is_local &&
           search->recorded > read_clock(CLOCK_REALTIME) - read_clock(CLOCK_BOOTTIME);
}

void identify_mapping(struct binary_search *search, const struct perf_file *file,
                      struct perf_mapping *mapping)
{
    static const uint8_t no_such_build[] = "unknown";
    struct stat status;
    if (!file->kernel_release && !search->is_local)
        search->is_local = stat(mapping->path, &status) == 0 && status.st_ino == mapping->inode;
    if (mapping->build_id.size == 0)
        mapping->build_id = perf_file_build_id(file, mapping->path);
    /* A 32-bit process has a vDSO of its own. */
    if (mapping->build_id.size == 0 && strcmp(mapping->path, VDSO_PATH) == 0 &&
        (mapping->start <= UINT32_MAX || !ran_on_this_kernel(search, file)))
        mapping->build_id = (struct byte_span){no_such_build, sizeof no_such_build};
}
