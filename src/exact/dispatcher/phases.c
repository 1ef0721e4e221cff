#include "exact/dispatcher/phases.h"

#include "base/syscall.h"
#include "exact/counting/calls.h"
#include "exact/dispatcher/dispatcher.h"
#include "exact/output/phase_records.h"
#include "exact/output/recorder.h"
#include "exact/program/guest_memory.h"
#include "exact/runtime/arch/switch.h"
#include "exact/runtime/settings.h"
#include "exact/runtime/tool.h"
#include "exact/runtime/world.h"
#include "exact/translator/stops.h"
#include "recording/phase_marks.h"

enum {
    STOP_MILLISECONDS = 500
};

static atomic_bool has_missed_finder;

static void add_stops(struct module *module, const struct elf_file *file)
{
    (void)file;
    if (settings.phase_finder && module->record.kind != MODULE_VDSO && !stops_add(module))
        atomic_store(&has_missed_finder, true);
}

static void warn_of_finder(struct thread *thread)
{
    if (thread->process->recorder && atomic_exchange(&has_missed_finder, false))
        recorder_warn(thread->process, UNREACHED_FINDER_WARNING);
}

/* The world must be locked for these. */

static uint32_t phase_named(const char *name, size_t length)
{
    return phase_names_add(&phase_names, name, length);
}

static void change_phase(struct thread *self, uint32_t phase, bool is_entry)
{
    if (phase == present_phase || recorder_has_ended(self->process)) {
        recorder_change_phase(self->process, present_phase, is_entry);
        return;
    }
    world_stop(self, self->process, FOREVER);
    recorder_collect_process(self->process);
    recorder_change_phase(self->process, phase, is_entry);
    world_resume();
}

/* The call that leads to a phase's function belongs to that phase. */
static void add_to_open_call(struct thread *thread, struct place place, int64_t calls)
{
    if (!has_open_call(thread) || !is_same_place(edge_of(thread->top)->target, place))
        return;
    add_to_counter(thread, edge_calls_counter(edge_of(thread->top)), (uint64_t)calls);
    thread->top->tally->amounts[COLUMN_CALLS] += (uint64_t)calls;
}

void phases_reach_stop(struct thread *thread, struct place place)
{
    world_lock(thread);
    lock_take(&translator_lock);
    const char *name = stop_at(place);
    if (name)
        stops_remove(name);
    lock_release(&translator_lock);
    if (name) {
        world_stop(thread, NULL, FOREVER);
        add_to_open_call(thread, place, -1);
        dispatcher_flush();
        recorder_change_phase(thread->process, phase_named(name, PHASE_NAME_LIMIT), true);
        add_to_open_call(thread, place, 1);
        world_resume();
    }
    world_unlock();
}

static enum phase_call call_made_by(const struct edge *edge)
{
    enum phase_call call = 0;
    while (call < PHASE_CALL_COUNT &&
           edge->target.module->functions.phase_calls[call] != edge->target.address)
        call++;
    return call;
}

static bool observes(struct edge *edge)
{
    return call_made_by(edge) != PHASE_CALL_COUNT;
}

/* The phase changes before the function's first instruction, where the world may be stopped. */
static void entered(struct thread *thread, struct frame *frame)
{
    thread->has_phase_call = observes(edge_of(frame));
    thread->machine.needs_attention |= thread->has_phase_call;
}

static void obey_call(struct thread *thread)
{
    static struct outer_phases outer;
    if (!thread->has_phase_call)
        return;
    thread->has_phase_call = false;
    uint64_t argument = registers_argument(&thread->machine.registers, 0), text = 0;
    char name[PHASE_NAME_LIMIT + 1] = "";
    world_lock(thread);
    switch (call_made_by(edge_of(thread->top))) {
    case PHASE_CALL_PUSH_REGION:
        guarded_copy(&text, (const void *)argument, sizeof text);
        guest_text(name, sizeof name, text);
        outer_phases_push(&outer, present_phase);
        change_phase(thread, phase_named(name, sizeof name), true);
        break;
    case PHASE_CALL_POP_REGION:
        change_phase(thread, outer_phases_pop(&outer, present_phase), false);
        break;
    default:
        change_phase(thread, phase_named(level_name_of((int)argument).text, sizeof name), true);
        break;
    }
    world_unlock();
}

static void obey_system_call(struct thread *thread, const struct system_call *call)
{
    char name[PHASE_NAME_LIMIT] = "";
    for (size_t index = 0; index < call->arguments[2] && index < sizeof name; index++) {
        if (!guarded_copy(&name[index], (const char *)call->arguments[1] + index, 1) ||
            !name[index])
            break;
    }
    world_lock(thread);
    change_phase(thread, phase_named(name, sizeof name), true);
    world_unlock();
}

bool phases_take_system_call(struct thread *thread)
{
    struct system_call call = registers_system_call(&thread->machine.registers);
    if (call.number != SYS_fadvise64 || (int)call.arguments[0] != PHASE_DESCRIPTOR ||
        settings.dump_writer)
        return false;
    obey_system_call(thread, &call);
    registers_finish_system_call(&thread->machine.registers, 0);
    return true;
}

static void stop_if_due(struct process *process)
{
    if (!recorder_is_past_deadline())
        return;
    world_lock(NULL);
    if (!recorder_has_ended(process) && world_stop(NULL, process, STOP_MILLISECONDS)) {
        recorder_collect_process(process);
        recorder_end(process, ENDING_STOPPED, 0);
    }
    world_resume();
    world_unlock();
}

void phases_tool_add(void)
{
    static struct tool tool = {.module_added = add_stops,
                               .observes = observes,
                               .entered = entered,
                               .at_safe_point = obey_call,
                               .thread_ending = warn_of_finder};
    tool.tick = settings.deadline ? stop_if_due : NULL;
    /* Callgrind's files have parts instead. */
    if (!settings.dump_writer)
        tool_add(&tool);
}
