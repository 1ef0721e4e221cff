#include "sampler/lifecycle/finish.h"

#include <sys/resource.h>

#include "sampler/kernel.h"
#include "sampler/lifecycle/flush.h"
#include "sampler/lifecycle/handover.h"
#include "sampler/process/notes.h"
#include "sampler/process/output.h"
#include "sampler/threads/thread.h"

static struct record_buffer closing;
static uint64_t stray_time_charged;

struct earlier_time time_so_far(void)
{
    /* Reading the thread's clock first brings the kernel's sums up to date. */
    uint64_t thread = read_clock(CLOCK_THREAD_CPUTIME_ID);
    struct rusage usage = {0};
    raw_syscall(SYS_getrusage, RUSAGE_SELF, &usage);
    return (struct earlier_time){thread, timeval_nanoseconds(usage.ru_utime),
                                 timeval_nanoseconds(usage.ru_stime)};
}

void finish_forget(void)
{
    closing = (struct record_buffer){0};
    stray_time_charged = 0;
}

static uint64_t spent_in_image(struct earlier_time now)
{
    return now.user + now.system - image.earlier.user - image.earlier.system;
}

/* Threads that libc or the program made without pthread_create have no account of their own. */
static void settle_process(struct earlier_time now)
{
    uint64_t spent = spent_in_image(now);
    uint64_t charged = threads_settle() + stray_time_charged;
    struct thread *thread = this_thread();
    if (!thread)
        return;
    thread_check_name(thread);
    if (spent > charged && take_flag(&thread->is_busy, 0)) {
        account_add_marker(&thread->account, MARKER_UNATTRIBUTED, SAMPLE_RUNNING,
                           (struct amount){.value = spent - charged});
        stray_time_charged += spent - charged;
        drop_flag(&thread->is_busy);
    }
}

static uint64_t children_time(void)
{
    struct rusage usage = {0};
    raw_syscall(SYS_getrusage, RUSAGE_CHILDREN, &usage);
    return timeval_nanoseconds(usage.ru_utime) + timeval_nanoseconds(usage.ru_stime);
}

static void put_ending(enum ending how, int code, struct earlier_time now)
{
    record_ending(&closing,
                  &(struct end_record){.how = how,
                                       .code = (uint32_t)code,
                                       .elapsed = sampler_elapsed(),
                                       .user_time = now.user - image.earlier.user,
                                       .system_time = now.system - image.earlier.system,
                                       .children_time = how == ENDING_EXIT ? children_time() : 0});
}

static void finish(enum ending how, int code)
{
    if (!image.is_recording || !is_recorded_process())
        return;
    uint64_t mask = block_all_signals();
    bool is_locked = flush_lock();
    if (is_locked && image.is_recording) {
        struct earlier_time now = time_so_far();
        settle_process(now);
        flush_last(true);
        put_ending(how, code, now);
        flush_records(&closing);
        int failure = output_check_stored();
        if (failure < 0)
            flush_fail(failure);
        image.is_recording = false;
    }
    if (is_locked)
        flush_unlock();
    change_signal_mask(SIG_SETMASK, mask);
}

void finish_if_past_deadline(void)
{
    if (is_past_deadline())
        finish(ENDING_STOPPED, 0);
}

void finish_for_exit(int status)
{
    finish_if_past_deadline();
    finish(ENDING_EXIT, status & 0xff);
}

/* Such as a shell's child between fork and exec. The next image takes its place and its time. */
static bool is_negligible(struct earlier_time now)
{
    return spent_in_image(now) < 2 * MILLISECOND && sampler_elapsed() < 20 * MILLISECOND &&
           !notes_have_warning();
}

static long write_handover(const char *path, bool is_followed)
{
    struct earlier_time now = time_so_far();
    bool is_kept = is_followed || !is_negligible(now);
    if (is_kept) {
        settle_process(now);
        flush_last(false);
    }
    long size = output_size();
    put_ending(ENDING_EXEC, 0, now);
    if (!is_followed)
        handover_put(&closing, path, is_kept ? size + (long)closing.size : flush_image_offset(),
                     is_kept ? now : image.earlier);
    flush_records(&closing);
    return size < 0 ? 0 : size;
}

long finish_for_exec(const char *path, bool is_followed)
{
    finish_if_past_deadline();
    if (!image.is_recording || !is_recorded_process())
        return NOTHING_TO_RESUME;
    uint64_t mask = block_all_signals();
    /* The lock stays taken, so that nothing follows the handover. */
    long size = flush_lock() ? write_handover(path, is_followed) : NOTHING_TO_RESUME;
    change_signal_mask(SIG_SETMASK, mask);
    return size;
}

void resume_after_exec(long size)
{
    if (size == NOTHING_TO_RESUME)
        return;
    if (size > 0)
        output_truncate(size);
    flush_unlock();
}
