#include "sampler/periods/phases.h"

#include "recording/phase_names.h"
#include "sampler/kernel.h"
#include "sampler/periods/tally.h"
#include "sampler/process/image.h"
#include "sampler/ticks.h"

static struct phase_names names;

static struct {
    bool is_naming;
    /* Ticks, how often a phase began, and the nanoseconds before the sampler's start. */
    struct tally time;
    uint64_t timed; /* Up to here, in ticks. */
} state;

uint32_t phase_named(const char *name, size_t length)
{
    uint32_t phase = phase_names_find(&names, name, length);
    if (phase != NO_ID)
        return phase;
    uint64_t mask = block_all_signals();
    phase = image.status.phase;
    if (take_flag(&state.is_naming, SECOND)) {
        phase = phase_names_add(&names, name, length);
        drop_flag(&state.is_naming);
    }
    change_signal_mask(SIG_SETMASK, mask);
    return phase;
}

static void change_phase(uint32_t phase, bool is_entry)
{
    if (!image.is_recording || !tallies_pause(SECOND))
        return;
    image.status.phase = phase;
    tallies_resume();
    if (is_entry)
        tally_add(&state.time, (struct sums){{0, 1}}, state.timed);
}

void phase_begin(uint32_t phase)
{
    bool is_new = phase > names.written;
    /* This gives the last phase what its threads have not entered yet. */
    if (is_new)
        sampler_flush();
    change_phase(phase, true);
    /* The process may be killed before its next sample. */
    if (is_new)
        sampler_flush();
}

void phase_resume(uint32_t phase)
{
    change_phase(phase, false);
}

void phases_start_image(void)
{
    state = (__typeof__(state)){.timed = image.first_mark.ticks};
    tally_init(&state.time, TALLIES_PHASES);
    tally_add(&state.time, (struct sums){{0, 1, image.first_mark.elapsed}}, state.timed);
}

void phases_before_flush(void)
{
    uint64_t now = ticks_until_deadline();
    tally_add_lasting(&state.time, (struct sums){{ticks_between(state.timed, now)}}, state.timed,
                      now);
    state.timed = now;
}

static void put_row(struct record_buffer *out, const struct tally *tally, struct sums sums,
                    void *tick)
{
    (void)tally;
    record_put_number(out, (uint64_t)((double)sums.values[0] * *(double *)tick) + sums.values[2]);
    record_put_number(out, sums.values[1]);
}

void phases_flush(const struct flush *flush)
{
    double tick = nanoseconds_per_tick(image.first_mark, tick_mark_now());
    record_begin(flush->out, RECORD_PERIOD_TIMES);
    tallies_put(TALLIES_PHASES, flush, put_row, &tick);
    record_end(flush->out);
    if (names.last > 0)
        record_present_phase(flush->out, image.status.phase);
}

void phases_put_names(bool all, struct record_buffer *out)
{
    phase_names_put(&names, all, out);
}
