#include "optional_hooks/io/calls.h"

#include <errno.h>

#include "base/id_map.h"
#include "optional_hooks/io/streams.h"
#include "optional_hooks/keyed_tallies.h"
#include "recording/sample_records.h"

enum {
    THREAD,
    STACK,
    GROUP,
    OPERATION,
    SIZE_CLASS,
};

bool is_counting;
static bool is_exiting;
static struct keyed_tallies *tallies;

static void count(enum io_operation operation, struct file file, long result, uint64_t began,
                  uint64_t now, uintptr_t caller)
{
    if (file.group == NOT_A_FILE)
        return;
    uint64_t bytes =
        (operation == IO_READ || operation == IO_WRITE) && result > 0 ? (uint64_t)result : 0;
    uint32_t thread = sampler->thread_number();
    struct tally_key key = {
        {[THREAD] = thread + 1,
         [STACK] = caller && thread != NO_ID ? sampler->call_context(caller)->stack : NO_STACK,
         [GROUP] = file.group,
         [OPERATION] = operation,
         [SIZE_CLASS] = size_class_of(bytes)}};
    struct tally *tally = keyed_tally_for(tallies, &key, DETAILED_KEYS);
    if (!tally) {
        key.fields[THREAD] = 0;
        key.fields[STACK] = NO_STACK;
        key.fields[GROUP] =
            keyed_tallies_have_room(tallies, ALL_KEYS - IO_OPERATION_COUNT * SIZE_CLASS_COUNT)
                ? file.group
                : OTHER_FILES;
        tally = keyed_tally_for(tallies, &key, ALL_KEYS);
    }
    sampler->tally_add_lasting(tally, (struct sums){{ticks_between(began, now), 1, bytes}}, began,
                               now);
}

void count_on_file(enum io_operation operation, struct file file, long result, uint64_t began,
                   uintptr_t caller)
{
    count(operation, file, result, began, ticks_now(), caller);
}

void count_on_descriptor(enum io_operation operation, int descriptor, long result, uint64_t began,
                         uintptr_t caller)
{
    uint64_t now = ticks_now();
    if (descriptor >= 0 && (result >= 0 || errno != EBADF))
        count(operation, descriptor_file(descriptor, operation == IO_WRITE), result, began, now,
              caller);
}

/* Only the kernel's verdict says that a path can be read. */
static bool is_readable(const char *path, long result)
{
    return path && (result >= 0 || errno == ENOENT || errno == EACCES || errno == EEXIST ||
                    errno == ENOTDIR);
}

void count_on_path(enum io_operation operation, int folder, const char *path, long result,
                   uint64_t began, uintptr_t caller)
{
    uint64_t now = ticks_now();
    if (is_readable(path, result))
        count(operation, path_file(folder, path, false), result, began, now, caller);
}

void count_opening(int folder, const char *path, bool is_for_writing, int descriptor,
                   uint64_t began, uintptr_t caller)
{
    uint64_t now = ticks_now();
    if (!is_readable(path, descriptor))
        return;
    struct file file = path_file(folder, path, is_for_writing && descriptor >= 0);
    if (descriptor >= 0)
        descriptor_opened(descriptor, file);
    count(IO_OPEN, file, descriptor, began, now, caller);
}

struct file file_before_closing(int descriptor)
{
    if (!is_counting || descriptor < 0)
        return (struct file){NOT_A_FILE, 0};
    struct file file = known_file(descriptor);
    descriptors_closing((unsigned)descriptor, (unsigned)descriptor);
    return file;
}

static void start_image(const struct sampler_services *services, bool is_forked)
{
    is_counting = is_exiting = false;
    hooks_start(services);
    tallies = keyed_tallies_create(tallies, TALLIES_IO);
    descriptors_start();
    if (!is_forked && !streams_hook())
        services->note(true, "This C library's streams could not be followed, so what went through "
                             "FILE is missing from sonde io.");
    is_counting = tallies && files_start();
}

static void before_exit(void)
{
    if (!is_counting)
        return;
    is_exiting = true;
    descriptors_note_sizes();
    streams_count_pending();
}

void io_flush(const struct flush *flush);
void io_flush(const struct flush *flush)
{
    if (!is_counting)
        return;
    if (!is_exiting)
        descriptors_note_sizes();
    files_put(flush);
    keyed_tallies_put(TALLIES_IO, RECORD_IO_CALLS, 2, flush);
}

INTERPOSE const struct hook_library sonde_io_hooks = {
    .start_image = start_image, .before_exit = before_exit, .flush = io_flush};
