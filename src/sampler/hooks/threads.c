/* Has every new thread sampled from its first instruction to its last. */
#include <errno.h>
#include <threads.h>

#include "sampler/hooks/process.h"
#include "sampler/kernel.h"
#include "sampler/linking/interpose.h"
#include "sampler/linking/libc.h"
#include "sampler/process/image.h"
#include "sampler/threads/thread.h"

static void end_thread(void *unused)
{
    (void)unused;
    if (this_thread())
        thread_end(this_thread());
}

static void describe_stack(struct thread *thread)
{
    /* glibc puts a thread's descriptor at the top of its stack, and counts it in the size. */
    const size_t descriptor_allowance = 8 << 10;
    if (thread->stack_size <= descriptor_allowance)
        return;
    thread->stack_end = (uintptr_t)pthread_self();
    thread->stack_start = thread->stack_end - (thread->stack_size - descriptor_allowance);
}

static void *run_thread(void *argument)
{
    struct thread *thread = argument;
    void *result;
    describe_stack(thread);
    thread_begin(thread, (struct moment){.elapsed = sampler_elapsed()});
    pthread_cleanup_push(end_thread, NULL);
    result = thread->routine(thread->argument);
    pthread_cleanup_pop(1);
    return result;
}

static size_t stack_size_of(const pthread_attr_t *attributes)
{
    size_t size = 0;
    pthread_attr_t defaults;
    pthread_attr_init(&defaults);
    pthread_attr_getstacksize(attributes ? attributes : &defaults, &size);
    pthread_attr_destroy(&defaults);
    return size;
}

INTERPOSE int pthread_create(pthread_t *handle, const pthread_attr_t *attributes,
                             void *(*routine)(void *), void *argument)
{
    ensure_process_started();
    struct thread *thread = image.is_recording && is_recorded_process() ? thread_reserve() : NULL;
    if (!thread)
        return libc()->pthread_create(handle, attributes, routine, argument);
    thread->routine = routine;
    thread->argument = argument;
    thread->stack_size = stack_size_of(attributes);
    uint64_t mask = signal_mask_make_real();
    int error = libc()->pthread_create(handle, attributes, run_thread, thread);
    change_signal_mask(SIG_SETMASK, mask);
    if (error)
        thread_release(thread);
    return error;
}

/* glibc's own does not go through pthread_create. thrd_join keeps the result's low half. */
INTERPOSE int thrd_create(thrd_t *handle, thrd_start_t routine, void *argument)
{
    int error = pthread_create(handle, NULL, (void *(*)(void *))(void (*)(void))routine, argument);
    return error == 0 ? thrd_success : error == ENOMEM ? thrd_nomem : thrd_error;
}
