#include "exact/simulation/bursts.h"

#include "base/clock.h"
#include "base/scramble.h"
#include "exact/counting/calls.h"
#include "exact/runtime/settings.h"
#include "exact/runtime/text.h"
#include "exact/runtime/tool.h"
#include "exact/simulation/misses.h"
#include "recording/bursts.h"

enum {
    PART_LENGTH = 192, /* In instructions for each line of the larger first level. */
    NAME_SIZE = 16,
    EVENTS_PER_MISS = 3, /* The estimate, its variance and its doubt. */
};

static int64_t warming_length, measuring_length;
static unsigned within_event, between_event;

/* Between bursts, the program can only have pushed a line out of the last level with lines that
 * bursts have not seen yet. How many of those it meets says how far back hits can be trusted. All
 * threads share this without a lock. */
static struct {
    uint64_t free_lines;
    uint64_t new_lines; /* Since the mark. */
    uint64_t mark;
    uint64_t since; /* The mark before. */
} trust;

static uint64_t lines_of(enum cache_level level)
{
    return (simulation.shapes[level].set_mask + UINT64_C(1)) * simulation.shapes[level].ways;
}

static int64_t random_below(struct burst *burst, int64_t limit)
{
    return (int64_t)(scramble(++burst->random_state) % (uint64_t)limit);
}

static int64_t mean_gap(void)
{
    return (BURST_WEIGHT - 1) * measuring_length - warming_length;
}

/* The countdown keeps what it has overrun, so the stages have their lengths on average. */
static void next_stage(struct thread *thread)
{
    struct burst *burst = &core_of(thread)->burst;
    if (burst->stage == BETWEEN_BURSTS) {
        *burst = (struct burst){WARMING_UP, burst->random_state, stamp_at(thread, 0), 0, {{0}}};
        thread->countdown += warming_length;
    } else if (burst->stage == WARMING_UP) {
        burst->stage = MEASURING;
        thread->countdown += measuring_length;
    } else {
        burst->stage = BETWEEN_BURSTS;
        thread->countdown += mean_gap() / 2 + random_below(burst, mean_gap());
    }
}

static void end_stage(struct thread *thread)
{
    misses_settle(thread);
    while (thread->countdown < 0)
        next_stage(thread);
    thread->is_in_burst = core_of(thread)->burst.stage != BETWEEN_BURSTS;
    calls_choose_landings(thread);
}

/* It starts anywhere in the cycle, or short threads would never be measured. */
static void start_thread(struct thread *thread)
{
    struct burst *burst = &core_of(thread)->burst;
    misses_settle(thread);
    burst->random_state = scramble(
        (settings.burst_seed ?: read_clock(CLOCK_MONOTONIC)) * UINT32_MAX + thread->number);
    burst->stage = BETWEEN_BURSTS;
    thread->countdown =
        -1 - random_below(burst, 2 * BURST_WEIGHT * BURST_WEIGHT * measuring_length);
    end_stage(thread);
}

static void charge_presence(const struct site *site)
{
    static unsigned uncharged;
    const enum instruction_kind kind = site->instruction->kind;
    if (site->is_stub)
        return;
    uncharged++;
    if (site->following_count == 0 || kind == INSTRUCTION_BRANCH ||
        kind == INSTRUCTION_COUNTED_BRANCH) {
        site_charge(site, site->block->variant == FOR_BURSTS ? within_event : between_event,
                    uncharged);
        uncharged = 0;
    }
}

void bursts_tool_add(void)
{
    static struct tool tool = {.instrument = charge_presence,
                               .thread_started = start_thread,
                               .countdown_ended = end_stage};
    const uint64_t lines = lines_of(lines_of(CACHE_I1) > lines_of(CACHE_D1) ? CACHE_I1 : CACHE_D1);
    warming_length = (int64_t)lines * PART_LENGTH * WARMING_PARTS;
    measuring_length = (int64_t)lines * PART_LENGTH * MEASURING_PARTS;
    trust.free_lines = lines_of(CACHE_LL);
    within_event = event_add_late(METRIC_WITHIN_BURSTS, "instructions");
    between_event = event_add_late(METRIC_BETWEEN_BURSTS, "instructions");
    tool_add(&tool);
}

void add_error_events(void)
{
    static char names[EVENT_LIMIT][NAME_SIZE];
    const char *name = event_names[event_count - 1].name;
    text_format(names[event_count], NAME_SIZE, "%s" VARIANCE_ENDING, name);
    event_add_late(names[event_count], "1024 square misses");
    text_format(names[event_count], NAME_SIZE, "%s" DOUBT_ENDING, name);
    event_add_late(names[event_count], "misses");
}

static void note_new_line(uint64_t stamp, bool evicts)
{
    enum {
        MARGIN = 4
    };
    if (evicts)
        trust.mark = stamp;
    else if (trust.free_lines > 0)
        trust.free_lines--;
    if (evicts || ++trust.new_lines * BURST_WEIGHT * MARGIN > trust.free_lines) {
        trust.since = trust.mark;
        trust.mark = stamp;
        trust.new_lines = 0;
    }
}

struct verdict {
    bool is_miss;
    bool is_doubtful;
};

static struct verdict ask_last_level(struct burst *burst, struct address_range bytes,
                                     uint64_t stamp)
{
    const struct last_level *cache = &simulation.last_level;
    struct verdict verdict = {false, false};
    burst->last_level_start = burst->last_level_start ?: stamp;
    for (uint64_t line = bytes.start & -cache->shape.line_size; line < bytes.start + bytes.size;
         line += cache->shape.line_size) {
        struct resident_line replaced;
        const bool is_miss = last_level_line_misses(cache, line, ++stamp, &replaced);
        verdict.is_miss |= is_miss;
        verdict.is_doubtful |=
            replaced.stamp <= burst->last_level_start && (is_miss || replaced.stamp < trust.since);
        if (is_miss)
            note_new_line(stamp, replaced.stamp != 0);
    }
    return verdict;
}

/* The n-th miss of a burst adds 2n - 1 to the variance. So all of a burst's misses add their
 * number squared, and any part of them adds at least its own. */
static void count_verdict(struct thread *thread, const struct block *block, struct access *access,
                          bool is_last_level, struct verdict verdict)
{
    if (!verdict.is_miss && !verdict.is_doubtful)
        return;
    uint32_t *first = is_last_level ? &access->last_miss_slot : &access->first_miss_slot;
    const unsigned event =
        (is_last_level ? simulation.last_misses : simulation.first_misses)[access->kind];
    if (*first == NO_ID) {
        const struct place place = place_in(block->module, block_address_of(block, access->index));
        *first = counters_create_row((struct counter){COUNTER_SELF, event, .place = place},
                                     EVENTS_PER_MISS);
    }
    uint64_t *misses = &core_of(thread)->burst.misses[is_last_level][access->kind != ACCESS_FETCH];
    const uint64_t amounts[EVENTS_PER_MISS] = {verdict.is_miss ? BURST_WEIGHT : 0,
                                               verdict.is_miss ? 2 * ++*misses - 1 : 0,
                                               verdict.is_doubtful ? BURST_WEIGHT : 0};
    for (unsigned index = 0; index < EVENTS_PER_MISS; index++) {
        if (amounts[index] > 0)
            mirror_count(thread, block, *first + index, event + index, amounts[index]);
    }
}

__attribute__((noinline)) void count_in_burst(struct thread *thread, const struct block *block,
                                              struct access *access, struct address_range bytes,
                                              bool is_doubtful, uint64_t stamp)
{
    struct burst *burst = &core_of(thread)->burst;
    struct verdict last = ask_last_level(burst, bytes, stamp);
    if (burst->stage != MEASURING)
        return;
    last.is_doubtful |= last.is_miss && is_doubtful;
    count_verdict(thread, block, access, false, (struct verdict){true, is_doubtful});
    count_verdict(thread, block, access, true, last);
}
