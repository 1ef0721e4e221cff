#include "sampler/openmp/thread.h"

#include <string.h>

#include "base/pages.h"
#include "sampler/kernel.h"

static struct openmp_thread *first_thread;

struct openmp_thread *openmp_threads(void)
{
    return __atomic_load_n(&first_thread, __ATOMIC_ACQUIRE);
}

static struct openmp_thread *add_thread(void)
{
    struct openmp_thread *self = pages_allocate(sizeof *self);
    if (!self)
        return NULL;
    self->is_taken = true;
    self->next = openmp_threads();
    while (!__atomic_compare_exchange_n(&first_thread, &self->next, self, true, __ATOMIC_ACQ_REL,
                                        __ATOMIC_ACQUIRE)) {
    }
    return self;
}

/* libgomp starts new threads for every instance of a nested region. */
struct openmp_thread *openmp_thread_create(void)
{
    struct sampled_thread *thread = current_thread;
    if (!thread)
        return NULL;
    struct openmp_thread *self = openmp_threads();
    while (self && !take_flag(&self->is_taken, 0))
        self = self->next;
    if (!self && !(self = add_thread()))
        return NULL;
    self->status = &thread->status;
    self->level = NULL;
    self->wait = NULL;
    self->work.count = self->work.stride = self->work.joined = 0;
    self->recent = (struct recent_waits){0};
    memcpy(thread->room[EXTENSION_OPENMP], &self, sizeof self);
    return self;
}

void openmp_end_thread(struct sampled_thread *thread)
{
    struct openmp_thread *self = openmp_thread_of(thread);
    if (!self)
        return;
    set_activity(self, ACTIVITY_OPENMP_IDLE, ticks_now());
    memset(thread->room[EXTENSION_OPENMP], 0, sizeof self);
    drop_flag(&self->is_taken);
}

void openmp_threads_forget(void)
{
    /* Hooks that are under way must not put the parent's ids into the child's samples. */
    static struct thread_status unread;
    for (struct openmp_thread *each = first_thread; each; each = each->next)
        each->status = &unread;
    first_thread = NULL;
}
