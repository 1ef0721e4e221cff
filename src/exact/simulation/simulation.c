#include "exact/simulation/simulation.h"

#include "exact/counting/calls.h"
#include "exact/runtime/arch/switch.h"
#include "exact/runtime/failure.h"
#include "exact/runtime/settings.h"
#include "exact/runtime/text.h"
#include "exact/runtime/tool.h"
#include "exact/simulation/arch/branch_code.h"
#include "exact/simulation/arch/cache_code.h"
#include "exact/simulation/arch/lanes.h"
#include "exact/simulation/arch/miss_code.h"
#include "exact/simulation/arch/strings.h"
#include "exact/simulation/static_data.h"
#include "exact/simulation/traffic.h"

struct simulation simulation;

static void instrument(const struct site *site)
{
    static struct plan plan;
    static unsigned position;
    position = site->index == 0 && !site->is_stub ? 0 : position + 1;
    const bool has_checks = simulates_caches(current_thread());
    if (position == 0)
        plan_block(&plan, site, has_checks);
    const struct effects *effects = &plan.effects[position];
    if (simulation.has_branches)
        note_branch(site, effects);
    if (has_checks && !site->is_stub)
        emit_cache_checks(site, &plan);

    if (is_repeated(site->instruction)) {
        emit_string_start(site, effects);
    } else if (simulation.has_caches) {
        for (unsigned use = 0; use < effects->use_count; use++)
            site_charge(site, simulation.accesses[effects->uses[use].kind], 1);
        if (effects->has_lanes)
            emit_lane_accesses(site);
    }
}

static void price_stub(const struct stub_work *work, uint32_t *costs)
{
    if (simulation.has_caches) {
        costs[simulation.accesses[ACCESS_READ]] += work->reads;
        costs[simulation.accesses[ACCESS_WRITE]] += work->writes;
    }
    if (simulation.has_branches)
        costs[simulation.indirects] += work->jumps;
}

static void learn_thread_pointer(struct thread *thread)
{
    raw_syscall(SYS_arch_prctl, ARCH_GET_FS, &core_of(thread)->thread_pointer);
    if (simulation.keeps_owners)
        claim_thread_locals(core_of(thread)->thread_pointer);
}

/* Other threads may now run, and must find the last level as this one has left it. */
static void before_system_call(struct thread *thread)
{
    misses_settle(thread);
    core_of(thread)->system_call = registers_system_call(&thread->machine.registers).number;
}

static void after_system_call(struct thread *thread)
{
    if (core_of(thread)->system_call == SYS_arch_prctl)
        learn_thread_pointer(thread);
}

/* "SIZE,WAYS,LINE", which the command line has checked. */
static struct geometry read_geometry(const char *text)
{
    uint64_t numbers[3] = {0};
    for (unsigned index = 0; text && index < 3; index++) {
        numbers[index] = text_number(&text, 10);
        text += *text == ',';
    }
    if (numbers[1] == 0 || numbers[2] < SHORTEST_LINE || numbers[0] / numbers[2] < numbers[1])
        give_up("the exact engine needs the size, ways and line size of all three caches.");
    return (struct geometry){numbers[0], numbers[1], numbers[2]};
}

static unsigned add_miss_event(const char *name)
{
    const unsigned event = event_add_late(name, "misses");
    if (simulation.has_bursts)
        add_error_events();
    return event;
}

static void add_caches(void)
{
    static const char *const first_misses[] = {"I1mr", "D1mr", "D1mw"};
    static const char *const last_misses[] = {"ILmr", "DLmr", "DLmw"};
    simulation.shortest_line = LONGEST_LINE;
    for (enum cache_level level = 0; level < CACHE_LEVELS; level++) {
        struct geometry geometry = read_geometry(settings.caches[level]);
        simulation.shapes[level] = cache_shape_of(geometry);
        if (geometry.line_size < simulation.shortest_line)
            simulation.shortest_line = geometry.line_size;
    }
    const struct cache_shape last = simulation.shapes[CACHE_LL];
    simulation.last_level = last_level_in(must_map(last_level_size(last)), last);

    simulation.accesses[ACCESS_READ] = event_add("Dr", "reads");
    simulation.accesses[ACCESS_WRITE] = event_add("Dw", "writes");
    for (enum access_kind kind = 0; kind < ACCESS_KINDS; kind++)
        simulation.first_misses[kind] = add_miss_event(first_misses[kind]);
    for (enum access_kind kind = 0; kind < ACCESS_KINDS; kind++)
        simulation.last_misses[kind] = add_miss_event(last_misses[kind]);
    if (settings.counts_traffic)
        traffic_init(settings.middle_cache ? read_geometry(settings.middle_cache)
                                           : (struct geometry){0});
    simulation.keeps_owners =
        settings.keeps_variables && !settings.dump_writer && !simulation.has_bursts;
    if (simulation.keeps_owners) {
        allocations_tool_add();
        owner_counts_tool_add();
    }
    if (simulation.has_bursts)
        bursts_tool_add();
}

static void add_branches(void)
{
    branches_init();
    simulation.conditionals = event_add("Bc", "branches");
    simulation.conditional_misses = event_add("Bcm", "mispredictions");
    simulation.indirects = event_add("Bi", "branches");
    simulation.indirect_misses = event_add("Bim", "mispredictions");
}

static void close_calls(struct thread *thread)
{
    misses_settle(thread);
    mirror_close(thread);
}

static struct tool tool = {
    .flushing = forget_miss_routines,
    .pausing = close_calls,
    .thread_destroyed = mirror_destroy,
    .thread_started = learn_thread_pointer,
    .before_system_call = before_system_call,
    .after_system_call = after_system_call,
};

bool simulation_switch(bool is_on)
{
    tool.instrument = is_on ? instrument : NULL;
    tool.instrument_path = is_on && simulation.has_branches ? emit_predictions : NULL;
    tool.path_taken = is_on && simulation.has_branches ? simulate_predictions : NULL;
    tool.price_stub = is_on ? price_stub : NULL;
    tool.repeated = is_on ? simulate_string : NULL;
    return simulation.has_caches || simulation.has_branches;
}

void simulation_init(void)
{
    simulation.has_caches = settings.caches[CACHE_LL] != NULL;
    simulation.has_bursts = settings.has_bursts;
    simulation.has_branches = settings.simulates_branches;
    simulation.shortest_line = SHORTEST_LINE;
    if (simulation.has_caches)
        add_caches();
    if (simulation.has_branches)
        add_branches();
    if (simulation_switch(!settings.dump_writer || settings.callgrind.instruments))
        tool_add(&tool);
}

void simulation_empty_caches(struct thread *thread)
{
    if (simulation.has_caches) {
        misses_settle(thread);
        pages_clear(&core_of(thread)->caches, sizeof core_of(thread)->caches);
        pages_clear(simulation.last_level.lines, last_level_size(simulation.last_level.shape));
    }
}
