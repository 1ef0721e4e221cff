#include "sampler/process/image.h"

#include "base/sandbox.h"
#include "sampler/bounds.h"
#include "sampler/extension.h"
#include "sampler/kernel.h"

struct image image;

bool is_recorded_process(void)
{
    return image.pid == raw_syscall(SYS_getpid);
}

bool has_own_filter(void)
{
    return !image.began_filtered && sandbox_is_present();
}

static uint64_t true_elapsed(void)
{
    return read_clock(CLOCK_MONOTONIC) - image.monotonic_start;
}

bool is_past_deadline(void)
{
    return image.deadline != UINT64_MAX && true_elapsed() >= image.deadline;
}

uint64_t sampler_elapsed(void)
{
    return least(true_elapsed(), image.deadline);
}

/* Takes the tightest of a few tries, since the thread may be preempted between the two reads. */
struct tick_mark tick_mark_now(void)
{
    struct tick_mark mark = {0};
    uint64_t tightest = UINT64_MAX;
    for (int attempt = 0; attempt < 3; attempt++) {
        uint64_t before = ticks_now();
        uint64_t elapsed = true_elapsed();
        uint64_t width = ticks_now() - before;
        if (width < tightest) {
            tightest = width;
            mark = (struct tick_mark){before + width / 2, elapsed};
        }
    }
    double tick = mark.elapsed > image.deadline ? nanoseconds_per_tick(image.first_mark, mark) : 0;
    if (tick == 0)
        return mark;
    return (struct tick_mark){
        mark.ticks - (uint64_t)((double)(mark.elapsed - image.deadline) / tick), image.deadline};
}
