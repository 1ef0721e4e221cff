#include "exact/callgrind/system_time.h"

#include "base/clock.h"
#include "exact/callgrind/tracker.h"
#include "exact/counting/counters.h"
#include "exact/program/regions.h"
#include "exact/runtime/failure.h"
#include "exact/runtime/settings.h"
#include "exact/runtime/tool.h"
#include "exact/runtime/world.h"

enum {
    MODULE_SHIFT = 47,
    EVENT_SHIFT = 59,
};

static unsigned count_event_index, time_event_index, processor_event_index;
static struct id_map slots; /* The translator lock guards it. */

static bool times_processor(void)
{
    return settings.callgrind.system_time_unit == 1;
}

/* Cutting the readings, not their difference, keeps many short calls from adding up to nothing. */
static uint64_t read_in_units(clockid_t clock)
{
    return read_clock(clock) / settings.callgrind.system_time_unit;
}

static void before_call(struct thread *thread)
{
    struct tracker *tracker = tracker_of(thread);
    tracker->call_began = read_in_units(CLOCK_MONOTONIC);
    if (times_processor())
        tracker->call_began_on_processor = read_in_units(CLOCK_THREAD_CPUTIME_ID);
}

static void charge(struct thread *thread, struct place place, unsigned event, uint64_t amount)
{
    uint64_t key = (uint64_t)event << EVENT_SHIFT ^
                   (uint64_t)place.module->record.id << MODULE_SHIFT ^ place.address;
    uint32_t slot = id_map_find(&slots, key);
    if (slot == NO_ID) {
        slot = counter_create((struct counter){COUNTER_SELF, event, .place = place});
        must_intern(&slots, key, slot);
    }
    count_event(thread, slot, amount);
}

static void after_call(struct thread *thread)
{
    const struct tracker *tracker = thread->tracker;
    uint64_t on_processor = times_processor() ? read_in_units(CLOCK_THREAD_CPUTIME_ID) : 0;
    uint64_t now = read_in_units(CLOCK_MONOTONIC);
    uint64_t address = PROGRAM_COUNTER(thread) - SYSCALL_INSTRUCTION_SIZE;
    lock_take(&translator_lock);
    const struct region *region = region_at(address);
    struct place place = place_in(region ? region->module : &generated_code, address);
    charge(thread, place, count_event_index, 1);
    charge(thread, place, time_event_index, now - tracker->call_began);
    if (times_processor())
        charge(thread, place, processor_event_index,
               on_processor - tracker->call_began_on_processor);
    lock_release(&translator_lock);
}

static void forget_slots(void)
{
    id_map_deinit(&slots);
}

void system_time_tool_add(void)
{
    static struct tool tool = {.before_system_call = before_call,
                               .after_system_call = after_call,
                               .flushing = forget_slots};
    count_event_index = event_add("sysCount", "calls");
    time_event_index = event_add("sysTime", "ticks");
    if (times_processor())
        processor_event_index = event_add("sysCpuTime", "ticks");
    tool_add(&tool);
}
