#include "exact/kernel/checkpoints.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/clock.h"
#include "exact/kernel/signals.h"
#include "exact/output/recorder.h"
#include "exact/runtime/arch/switch.h"
#include "exact/runtime/files.h"
#include "exact/runtime/settings.h"
#include "exact/runtime/text.h"
#include "exact/runtime/tool.h"
#include "exact/runtime/world.h"

enum {
    TICK_MILLISECONDS = 100,
    STOP_MILLISECONDS = 500,
    /* The program runs at least so many times as long as a checkpoint has stopped it. */
    REST_FACTOR = 4,
    /* And so many times as long as all of one took, up to that many of the usual intervals. */
    THRIFT_FACTOR = 40,
    MOST_INTERVALS = 8,
    STACK_SIZE = 128 << 10,
};

static atomic_uint must_end;
static atomic_uint is_ready;
static long own_tid;

/* Returns the milliseconds until the next. */
static uint64_t checkpoint(struct process *process)
{
    world_lock(NULL);
    uint64_t start = recorder_uptime(process);
    if (world_stop(NULL, process, STOP_MILLISECONDS))
        recorder_collect_process(process);
    world_resume();
    const uint64_t rest = REST_FACTOR * (recorder_uptime(process) - start) / MILLISECOND;
    recorder_checkpoint(process);
    const uint64_t thrifty = THRIFT_FACTOR * (recorder_uptime(process) - start) / MILLISECOND;
    world_unlock();
    const uint64_t usual = settings.checkpoint_milliseconds, longest = MOST_INTERVALS * usual;
    return MAX(MAX(usual, rest), MIN(thrifty, longest));
}

/* Copies would keep the program's pipes and sockets open. */
static void close_inherited_descriptors(void)
{
    if (raw_syscall(SYS_close_range, 0, UINT32_MAX, 0) == 0)
        return;
    struct entry {
        uint64_t inode, offset;
        uint16_t size;
        uint8_t type;
        char name[];
    };
    _Alignas(struct entry) char entries[4096];
    text_format(entries, sizeof entries, "/proc/self/task/%lu/fd",
                (uint64_t)raw_syscall(SYS_gettid));
    file_close(STDIN_FILENO);
    int folder = file_open(entries, O_RDONLY | O_DIRECTORY);
    for (long size; (size = raw_syscall(SYS_getdents64, folder, entries, sizeof entries)) > 0;) {
        for (long offset = 0; offset < size; offset += ((struct entry *)&entries[offset])->size) {
            const char *name = ((struct entry *)&entries[offset])->name;
            int descriptor = (int)text_number(&name, 10);
            if (descriptor != folder)
                file_close(descriptor);
        }
    }
    file_close(folder);
}

/* Most code is met in a run's first moments. Describing it then shortens the stops that follow. */
static void describe_ahead(struct process *process)
{
    world_lock(NULL);
    for (const struct thread *thread = world_first_thread(); thread; thread = thread->next) {
        if (thread->process == process)
            recorder_describe_ahead(thread);
    }
    world_unlock();
}

static unsigned sleep_milliseconds(bool has_saved)
{
    bool is_young = !has_saved && settings.checkpoint_milliseconds > TICK_MILLISECONDS;
    return is_young || some_tool_has(tick) ? TICK_MILLISECONDS
                                           : (unsigned)settings.checkpoint_milliseconds;
}

static void keep_watch(void *process, uint64_t stack_pointer)
{
    (void)stack_pointer;
    close_inherited_descriptors();
    raw_syscall(SYS_prctl, PR_SET_NAME, "sonde");
    atomic_store(&is_ready, true);
    wake_all(&is_ready);
    bool has_saved = false;
    uint64_t due = settings.checkpoint_milliseconds;
    for (uint64_t slept = 0; !wait_while(&must_end, false, sleep_milliseconds(has_saved));) {
        tell_tools(tick, process);
        slept += sleep_milliseconds(has_saved);
        if (due > 0 && slept >= due) {
            due = checkpoint(process);
            slept = 0;
            has_saved = true;
        } else if (!has_saved && due > 0) {
            describe_ahead(process);
        }
    }
    raw_syscall(SYS_exit, 0);
}

void checkpoints_start(struct process *process)
{
    static _Alignas(16) char stack[STACK_SIZE];
    const struct system_call call = {SYS_clone,
                                     {CLONE_VM | CLONE_THREAD | CLONE_SIGHAND | CLONE_FS}};
    atomic_store(&must_end, false);
    atomic_store(&is_ready, false);
    uint64_t mask = set_signal_mask(UINT64_MAX);
    own_tid = clone_onto_stack(&call, stack + sizeof stack, keep_watch, process);
    if (own_tid > 0)
        wait_while(&is_ready, false, FOREVER);
    set_signal_mask(mask);
}

void checkpoints_stop(void)
{
    atomic_store(&must_end, true);
    wake_all(&must_end);
    while (own_tid > 0 && raw_syscall(SYS_tgkill, raw_syscall(SYS_getpid), own_tid, 0) == 0)
        raw_syscall(SYS_sched_yield);
}
