#include "exact/output/phase_records.h"

struct phase_names phase_names;
uint32_t present_phase;

void phase_times_advance(struct phase_times *times, uint64_t uptime)
{
    times->phases[present_phase].entries += times->timed == 0;
    times->phases[present_phase].elapsed += uptime - times->timed;
    times->timed = uptime;
}

void phase_times_put(struct phase_times *times, uint64_t uptime, struct record_buffer *buffer)
{
    if (phase_names.last == 0)
        return;
    phase_times_advance(times, uptime);
    record_begin(buffer, RECORD_PERIOD_TIMES);
    for (uint32_t phase = 0; phase <= phase_names.last; phase++) {
        if (times->phases[phase].elapsed == 0)
            continue;
        record_put_number(buffer, times->phases[phase].elapsed);
        record_put_number(buffer, times->phases[phase].entries);
        record_put_period(buffer, (struct period){phase, NO_SLICE});
        times->phases[phase].elapsed = times->phases[phase].entries = 0;
    }
    record_end(buffer);
    record_present_phase(buffer, present_phase);
}
