#include "sampler/process/unsampled_child.h"

#include <fcntl.h>
#include <string.h>

#include "sampler/extension.h"
#include "sampler/kernel.h"
#include "sampler/process/descriptors.h"
#include "sampler/process/image.h"
#include "sampler/process/output.h"
#include "sampler/process/watcher_link.h"
#include "stacks/text.h"

enum {
    WARNING_LIMIT = 8
};

struct inspection {
    struct program_name program;
    enum message_kind request;
    int task;
    bool warns;
    bool is_followed;
};

static struct unsampled_warning warnings[WARNING_LIMIT];
static size_t warning_count;

struct unsampled_warning unsampled_warning_for(const char *path)
{
    static const char rest[] =
        " was started but not sampled: it is set-user-ID, not for x86-64, "
        "or static and out of reach of perf events. Count it instead, with sonde record --exact.";
    const char *name = text_file_name(path);
    struct short_text subject = {0};
    text_add(&subject, *name ? name : "A program");
    struct unsampled_warning warning = {""};
    _Static_assert(sizeof subject.data + sizeof rest <= sizeof warning.text, "the sentence fits");
    memcpy(warning.text, subject.data, subject.length);
    memcpy(warning.text + subject.length, rest, sizeof rest);
    return warning;
}

static void warn_once(const char *path)
{
    struct unsampled_warning warning = unsampled_warning_for(path);
    for (size_t index = 0; index < WARNING_LIMIT; index++) {
        if (memcmp(&warnings[index], &warning, sizeof warning) == 0)
            return;
    }
    size_t index = __atomic_fetch_add(&warning_count, 1, __ATOMIC_RELAXED);
    if (index >= WARNING_LIMIT)
        return;
    warnings[index] = warning;
    sampler_note(true, warnings[index].text);

    /* The parent may be killed while it waits, with no flush to come. */
    struct record_buffer record = {0};
    record_note(&record, true, warning.text);
    output_append_from_outside(&record);
    record_buffer_deinit(&record);
}

static long open_folder_of(int pid)
{
    struct short_text path = {0};
    text_add(&path, "/proc/");
    text_add_number(&path, (uint64_t)pid, 10);
    text_add(&path, "/cwd");
    return raw_syscall(SYS_open, path.data, O_PATH | O_CLOEXEC);
}

static void inspect(void *argument)
{
    struct inspection *inspection = argument;
    long folder =
        inspection->request == MESSAGE_STATIC_CHILD ? open_folder_of(inspection->task) : -1;
    if (folder >= 0)
        inspection->program.descriptor = (int)folder;
    enum obstacle obstacle = obstacle_of(inspection->program);
    inspection->is_followed =
        obstacle == OBSTACLE_STATIC && watcher_follow(inspection->request, inspection->task);
    if (obstacle != OBSTACLE_NONE && !inspection->is_followed && inspection->warns)
        warn_once(inspection->program.path);
    if (folder >= 0)
        raw_syscall(SYS_close, folder);
}

static bool inspect_unseen(struct inspection inspection, bool shares_descriptors)
{
    if (!image.is_recording)
        return false;
    uint64_t mask = block_all_signals();
    if (shares_descriptors)
        with_private_descriptors(inspect, &inspection);
    else
        inspect(&inspection);
    change_signal_mask(SIG_SETMASK, mask);
    return inspection.is_followed;
}

void see_to_spawned(struct program_name program, int child)
{
    inspect_unseen((struct inspection){program, MESSAGE_STATIC_CHILD, child, .warns = true}, true);
}

bool see_to_exec(struct program_name program)
{
    bool is_recorded = is_recorded_process();
    if (is_recorded && has_own_filter())
        return false;
    int tid = (int)raw_syscall(SYS_gettid);
    struct inspection inspection = {program, MESSAGE_STATIC_EXEC,
                                    tid == raw_syscall(SYS_getpid) ? 0 : tid,
                                    .warns = !is_recorded};
    return inspect_unseen(inspection, is_recorded);
}
