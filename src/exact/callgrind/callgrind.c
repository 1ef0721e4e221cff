#include "exact/callgrind/callgrind.h"

#include "base/syscall.h"
#include "exact/callgrind/collection.h"
#include "exact/callgrind/deferred_actions.h"
#include "exact/callgrind/dump_writer.h"
#include "exact/callgrind/exec_filter.h"
#include "exact/callgrind/instrumentation.h"
#include "exact/callgrind/orders.h"
#include "exact/callgrind/periodic_dumps.h"
#include "exact/callgrind/system_time.h"
#include "exact/callgrind/triggers.h"
#include "exact/output/recorder.h"
#include "exact/runtime/failure.h"
#include "exact/runtime/settings.h"
#include "exact/runtime/tool.h"
#include "exact/runtime/world.h"
#include "exact/simulation/simulation.h"
#include "exact/translator/linker.h"
#include "recording/rank.h"

/* What the names of files are made from. A fork has its parent's, whatever that has done since. */
static struct {
    bool is_known;
    char directory[PATH_MAX];
    const char *variables[SETTING_WORD_LIMIT];
    unsigned variable_count;
} surroundings;

static unsigned bus_event;

static void survey_surroundings(void)
{
    static struct arena storage;
    raw_syscall(SYS_getcwd, surroundings.directory, sizeof surroundings.directory);
    for (unsigned word = 0; word < settings.word_count; word++) {
        const char *name = text_after(settings.words[word], "report-variable=");
        const char *value = name ? environment_value(program.environment, name) : NULL;
        if (value) {
            surroundings.variables[surroundings.variable_count++] =
                must_copy(&storage, value - strlen(name) - strlen("="));
        }
    }
    surroundings.is_known = true;
}

static void introduce(struct process *process)
{
    bool is_fork = surroundings.is_known;
    if (!is_fork)
        survey_surroundings();
    struct record_buffer *buffer = recorder_borrow(process);
    record_begin(buffer, RECORD_SURROUNDINGS);
    record_put_number(buffer, is_fork);
    record_put_text(buffer, surroundings.directory);
    for (unsigned index = 0; index < surroundings.variable_count; index++)
        record_put_text(buffer, surroundings.variables[index]);
    record_end(buffer);
    recorder_give_back(process);
    recorder_write(process);
}

static void start_thread(struct thread *thread)
{
    bool is_copy = thread->number == 0 && thread->events[EVENT_INSTRUCTIONS] > 0;
    if (thread->number == 0)
        introduce(thread->process);
    collection_start(thread);
    if (!is_copy)
        thread->tracker->is_toggled_off = !settings.callgrind.collects;
    collection_forget_counts(thread);
    triggers_start_over(thread);
    collection_update(thread);
    collection_recount_calls(thread);
}

/* Callgrind's files give each line's cost in each context. Only the tree's costs by function are
 * needed for code without lines. */
static void choose_detail(struct module *module, const struct elf_file *file)
{
    (void)file;
    struct function_verdict verdict;
    module->splits_lines = settings.keeps_contexts &&
                           dump_writer_judge((struct place){module, 0}, &verdict) &&
                           verdict.has_positions;
}

/* The dump writer needs the most memory just when the engine no longer needs its own. */
static void release_memory(struct thread *self)
{
    for (const struct thread *other = world_first_thread(); other; other = other->next) {
        if (other->process != self->process || !world_is_parked(other))
            return;
    }
    counters_zero(self);
    simulation_empty_caches(self);
    linker_reset();
}

static void await_files(struct thread *self)
{
    if (!self->process->borrows_memory)
        release_memory(self);
    if (!dump_writer_catch_up(REQUEST_LEAVE)) {
        complain("cannot reach the process that writes the profile, so it may be missing or "
                 "late.\nLet the program keep a descriptor free, and let sonde-dumps live.");
    }
}

static void instrument(const struct site *site)
{
    if (is_settling)
        collection_note_site(site);
    if (site->is_stub)
        return;
    emit_client_request(site);
    if (settings.callgrind.counts_bus && locks_bus(site->instruction))
        site_charge(site, bus_event, 1);
}

void callgrind_tools_add(void)
{
    static struct tool core = {.instrument = instrument,
                               .at_safe_point = actions_run_deferred,
                               .tick = obey_order,
                               .thread_started = start_thread,
                               .thread_destroyed = tracker_destroy,
                               .collecting = collection_hand_over,
                               .module_added = choose_detail,
                               .flushing = collection_forget_blocks,
                               .skips_exec = is_exec_skipped,
                               .process_ended = await_files};
    static struct tool triggers = {.observes = triggers_observe,
                                   .entered = triggers_entered,
                                   .leaving = triggers_leaving,
                                   .pausing = triggers_pausing,
                                   .resuming = triggers_resuming};
    static struct tool periodic = {.instrument_path = emit_block_countdown,
                                   .path_taken = spend_basic_blocks};
    const struct callgrind_settings *wanted = &settings.callgrind;
    if (!settings.dump_writer)
        return;
    tool_add(&core);
    is_instrumenting = wanted->instruments;
    if (wanted->has_rules)
        tool_add(&triggers);
    if (wanted->has_toggles || !wanted->instruments || !wanted->collects)
        begin_settling();
    if (wanted->dump_every > 0)
        tool_add(&periodic);
    if (wanted->counts_bus)
        bus_event = event_add("Ge", "instructions");
    if (wanted->system_time_unit > 0)
        system_time_tool_add();
}
