#include "exact/runtime/world.h"

#include "base/syscall.h"
#include "exact/runtime/process.h"

enum activity {
    PARKED,
    RUNNING,
    POKED
};

struct lock translator_lock;
static struct lock list_lock;
static struct thread *threads;

void world_park(struct thread *thread)
{
    if (atomic_exchange(&thread->activity, PARKED) != POKED)
        return;
    wake_all(&thread->activity);
    /* By then the poke is sent, and any system call takes it, before it can cut one short. */
    wait_while(&thread->must_stop, true, FOREVER);
    raw_syscall(SYS_getpid);
}

void world_unpark(struct thread *thread)
{
    for (;;) {
        atomic_store(&thread->activity, RUNNING);
        if (!atomic_load(&thread->must_stop))
            return;
        world_park(thread);
        wait_while(&thread->must_stop, true, FOREVER);
    }
}

bool world_is_parked(const struct thread *thread)
{
    return thread->activity == PARKED;
}

void world_lock(struct thread *self)
{
    if (self)
        world_park(self);
    lock_take(&list_lock);
    if (self)
        world_unpark(self);
}

void world_unlock(void)
{
    lock_release(&list_lock);
}

struct thread *world_first_thread(void)
{
    return threads;
}

void world_add(struct thread *thread)
{
    struct thread **link = &threads;
    while (*link)
        link = &(*link)->next;
    *link = thread;
}

void world_remove(struct thread *thread)
{
    struct thread **link = &threads;
    while (*link && *link != thread)
        link = &(*link)->next;
    if (*link)
        *link = thread->next;
}

static void poke(struct thread *thread)
{
    siginfo_t info = {.si_signo = POKE_SIGNAL, .si_code = SI_QUEUE};
    info.si_value.sival_int = POKE_VALUE;
    unsigned expected = RUNNING;
    atomic_store(&thread->must_stop, true);
    if (atomic_compare_exchange_strong(&thread->activity, &expected, POKED))
        raw_syscall(SYS_rt_tgsigqueueinfo, thread->process->pid, thread->tid, POKE_SIGNAL, &info);
}

bool world_stop(struct thread *self, const struct process *process, unsigned milliseconds)
{
    for (struct thread *thread = threads; thread; thread = thread->next) {
        if (thread != self && (!process || thread->process == process))
            poke(thread);
    }
    for (struct thread *thread = threads; thread; thread = thread->next) {
        if (thread->must_stop && !wait_while(&thread->activity, POKED, milliseconds))
            return false;
    }
    return true;
}

void world_resume(void)
{
    for (struct thread *thread = threads; thread; thread = thread->next) {
        if (atomic_exchange(&thread->must_stop, false))
            wake_all(&thread->must_stop);
    }
}

void world_keep_only(struct thread *self)
{
    for (struct thread *thread = threads, *next; thread; thread = next) {
        next = thread->next;
        if (thread != self)
            thread_destroy(thread);
    }
    threads = self;
    self->next = NULL;
}
