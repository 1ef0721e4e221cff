#include "sampler/openmp/openmp.h"

#include "sampler/openmp/lateness.h"
#include "sampler/openmp/ompt.h"
#include "sampler/openmp/team.h"
#include "sampler/openmp/utilisation.h"

static struct tick_mark image_start;

void openmp_start_image(bool is_forked)
{
    image_start = tick_mark_now();
    if (!is_forked)
        return;
    lateness_forget();
    openmp_threads_forget();
    site_tallies_forget();
    utilisation_forget();
}

void openmp_note_sample(struct sampled_thread *thread, const struct sample *sample)
{
    if (openmp_thread_of(thread))
        lateness_note_sample(openmp_thread_of(thread), sample);
    utilisation_note_sample(sample);
}

double openmp_tick(void)
{
    return nanoseconds_per_tick(image_start, tick_mark_now());
}

void openmp_before_flush(void)
{
    utilisation_before_flush();
}

void openmp_flush(const struct flush *flush)
{
    if (!openmp_threads())
        return;
    struct tick_mark now = tick_mark_now();
    double rate = nanoseconds_per_tick(image_start, now);
    if (has_unreported_forks()) {
        record_begin(flush->out, RECORD_OPENMP_UNTIMED);
        record_end(flush->out);
    }
    site_tallies_put(flush, rate);
    open_waits_put(flush->out, now.ticks, rate);
    lateness_put(flush);
    utilisation_put(flush, rate);
}

struct recent_waits openmp_take_waits(struct sampled_thread *thread, const struct sample *sample)
{
    struct openmp_thread *self = openmp_thread_of(thread);
    if (!self)
        return (struct recent_waits){0};
    struct recent_waits waits = self->recent;
    self->recent = (struct recent_waits){0};
    struct tick_mark now = {ticks_now(), sample->elapsed};
    for (size_t activity = 0; activity < WAITING_ACTIVITY_LIMIT; activity++)
        waits.time[activity] =
            (uint64_t)((double)waits.time[activity] * nanoseconds_per_tick(image_start, now));
    return waits;
}
