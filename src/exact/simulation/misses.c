#include "exact/simulation/misses.h"

#include "exact/simulation/traffic.h"
#include "exact/translator/code_cache.h"

#define RARELY(condition) __builtin_expect(condition, false)

enum {
    MOST_LINES_PER_MISS = 2 /* In the last level. */
};

/* What a thread needs to count a number of misses. */
struct counting {
    struct thread *thread;
    uint64_t stamp;      /* The last that it has used in the last level. */
    uint64_t later_miss; /* An address further on in the queue, for prefetching. */
};

static inline struct counting begin_counting(struct thread *thread, uint64_t most_lines)
{
    static _Alignas(64) _Atomic uint64_t stamps_taken;
    return (struct counting){thread, atomic_fetch_add(&stamps_taken, most_lines), 0};
}

__attribute__((noinline)) static void count_slowly(struct thread *thread, const struct block *block,
                                                   const struct access *access, uint32_t *slot,
                                                   unsigned event)
{
    mirror_count(thread, block, counter_at(slot, (struct origin){block, access->index}, event),
                 event, 1);
}

/* Counts one of a late event, at the access. */
static inline void count_late(struct thread *thread, const struct block *block,
                              const struct access *access, uint32_t *slot, unsigned event)
{
    if (RARELY(!access->is_easy || *slot == NO_ID || thread->touched_end)) {
        count_slowly(thread, block, access, slot, event);
    } else {
        thread->counters[*slot]++;
        thread->events[event]++;
    }
}

/* `events` is a set of traffic_event. */
__attribute__((noinline)) static void count_traffic(struct thread *thread,
                                                    const struct block *block,
                                                    struct access *access, unsigned events)
{
    uint32_t *slots =
        traffic_slots(counter_at(&access->first_miss_slot, (struct origin){block, access->index},
                                 simulation.first_misses[access->kind]));
    for (; events != 0; events &= events - 1) {
        const enum traffic_event event = __builtin_ctz(events);
        uint32_t slot = slots[event] - 1;
        count_late(thread, block, access, &slot, traffic_events[event]);
        slots[event] = slot + 1;
    }
}

/* D1 has evicted a dirty line, to make room for the access. */
static void write_back(struct thread *thread, const struct block *block, struct access *access,
                       uint64_t line)
{
    count_traffic(thread, block, access, traffic_of_write_back(thread, line));
}

/* A program that has outgrown the last level keeps searching whole sets, so it fetches ahead. */
static inline bool misses_last_level(struct address_range bytes, uint64_t stamp,
                                     uint64_t later_miss)
{
    const struct last_level *cache = &simulation.last_level;
    bool is_miss = false;
    for (uint64_t line = bytes.start & -cache->shape.line_size; line < bytes.start + bytes.size;
         line += cache->shape.line_size) {
        if (home_of(cache, line)->address != line)
            last_level_prefetch_set(cache, later_miss);
        is_miss |= last_level_line_misses(cache, line, ++stamp, &(struct resident_line){0});
    }
    return is_miss;
}

static inline void count_miss(struct counting *counting, const struct block *block,
                              struct access *access, struct address_range bytes, bool is_doubtful)
{
    struct thread *thread = counting->thread;
    const uint64_t stamp = counting->stamp;
    counting->stamp += MOST_LINES_PER_MISS;
    if (RARELY(simulation.has_bursts)) {
        count_in_burst(thread, block, access, bytes, is_doubtful, stamp);
        return;
    }
    count_late(thread, block, access, &access->first_miss_slot,
               simulation.first_misses[access->kind]);
    const bool misses_last = misses_last_level(bytes, stamp, counting->later_miss);
    if (RARELY(misses_last))
        count_late(thread, block, access, &access->last_miss_slot,
                   simulation.last_misses[access->kind]);
    if (access->kind == ACCESS_FETCH)
        return;
    if (simulation.keeps_owners) {
        const uint32_t owner = owner_of_address(bytes.start);
        count_for_owner(thread, &core_of(thread)->owner_counts, owner, access->first_miss_slot);
        if (RARELY(misses_last))
            count_for_owner(thread, &core_of(thread)->owner_counts, owner, access->last_miss_slot);
    }
    if (RARELY(simulation.tracks_writes))
        count_traffic(thread, block, access, traffic_of_miss(thread, bytes, misses_last));
}

static inline struct line_check *check_of(const struct note *note)
{
    return (struct line_check *)(note->subject & ~(uintptr_t)NOTE_IS_DOUBTFUL);
}

static inline struct access_run *run_of(struct line_check *check)
{
    return (struct access_run *)(check - (check->offset > 0));
}

/* A missing line is a miss of the first access that touches it. */
static inline struct access *access_in(const struct note *note)
{
    struct line_check *check = check_of(note);
    struct access *access = run_of(check)->accesses;
    const uint64_t line_size = simulation.shapes[level_of(access->kind)].line_size;
    const uint64_t from_line = (note->value & (line_size - 1)) - check->offset;
    while (from_line + access->offset + access->last_byte >= line_size + access->last_byte)
        access++;
    return access;
}

static inline struct address_range bytes_of(const struct access *access, uint64_t start_of_run)
{
    return (struct address_range){start_of_run + access->offset, access_size(access)};
}

/* Returns the note after the miss, and after the eviction that may follow it. */
static const struct note *after_miss(struct thread *thread, const struct note *note)
{
    struct access_run *run = run_of(check_of(note));
    if ((++note)->subject == NOTE_EVICTION)
        write_back(thread, run->block, run->accesses, note++->value);
    return note;
}

/* Counts a run that has missed one line or both, and returns the next note. */
static const struct note *count_run(struct counting *counting, const struct note *note)
{
    counting->later_miss = note[NOTES_AHEAD].value;
    __builtin_prefetch(home_of(&simulation.last_level, counting->later_miss), true);
    struct access_run *run = run_of(check_of(note));
    const uint64_t start = note->value - check_of(note)->offset;
    bool is_doubtful = note->subject & NOTE_IS_DOUBTFUL;
    struct access *one = access_in(note), *other = one;
    const struct note *next = after_miss(counting->thread, note);
    if (check_of(next) == check_of(note) + 1 && next->value == start + run->checks[1].offset) {
        is_doubtful |= next->subject & NOTE_IS_DOUBTFUL;
        other = access_in(next);
        next = after_miss(counting->thread, next);
    }
    struct access *earlier = MIN(one, other), *later = MAX(one, other);
    count_miss(counting, run->block, earlier, bytes_of(earlier, start), is_doubtful);
    if (later != earlier)
        count_miss(counting, run->block, later, bytes_of(later, start), is_doubtful);
    return next;
}

/* count_run for the commonest runs, in a third of the time: they lie within one line, which is at
 * home in the last level. Returns the first note that is of none. */
__attribute__((noinline)) static const struct note *
count_easy_runs(struct thread *thread, const struct note *note, uint64_t stamp)
{
    const struct last_level cache = simulation.last_level;
    const bool keeps_owners = simulation.keeps_owners;
    uint64_t *const events = &thread->events[simulation.first_misses[ACCESS_FETCH]];
    for (;; note++) {
        __builtin_prefetch(home_of(&cache, note[NOTES_AHEAD].value), true);
        const struct access_run *run = (const struct access_run *)note->subject;
        if (note->subject % 2 || run->checks[0].offset > 0)
            return note;
        const struct access *access = run->accesses;
        const uint32_t slot = access->first_miss_slot;
        struct resident_line *home = home_of(&cache, note->value);
        const uint64_t offset = note->value - home->address;
        if (offset >= cache.shape.line_size - run->checks[1].offset || !access->is_easy ||
            slot == NO_ID)
            return note;
        home->stamp = ++stamp;
        thread->counters[slot]++;
        events[access->kind]++;
        if (keeps_owners && access->kind != ACCESS_FETCH)
            count_for_owner(thread, &core_of(thread)->owner_counts,
                            owner_of_address(note->value + access->offset), slot);
    }
}

static bool has_easy_runs(const struct thread *thread)
{
    const struct cache_shape *shapes = simulation.shapes;
    return !thread->touched_end && !simulation.has_bursts && !simulation.tracks_writes &&
           shapes[CACHE_I1].line_size == shapes[CACHE_LL].line_size &&
           shapes[CACHE_D1].line_size == shapes[CACHE_LL].line_size;
}

__attribute__((flatten, noinline)) static void work_off_queue(struct thread *thread)
{
    struct simulated_core *core = core_of(thread);
    const size_t count = core->queued_bytes / sizeof *core->queue;
    const bool has_shortcut = has_easy_runs(thread);
    struct counting counting = begin_counting(thread, count * MOST_LINES_PER_MISS);
    core->queued_bytes = 0;
    core->queue[count].subject = NOTE_END;
    for (const struct note *note = core->queue;;) {
        if (has_shortcut) {
            const struct note *first = note;
            note = count_easy_runs(thread, first, counting.stamp);
            counting.stamp += (uint64_t)(note - first);
        }
        if (note->subject == NOTE_END)
            return;
        if (note->subject == NOTE_RETURN)
            mirror_leave_to(thread, note++->value / sizeof(struct frame));
        else if (note->subject == NOTE_CALL)
            mirror_enter(thread, (struct tally *)note++->value);
        else
            note = count_run(&counting, note);
    }
}

void misses_settle(struct thread *thread)
{
    if (core_of(thread)->queued_bytes > 0)
        work_off_queue(thread);
}

static void catch_up(struct thread *thread)
{
    misses_settle(thread);
    if (core_of(thread)->mirror.top != thread->top || !(thread->top->marks & FRAME_IS_MIRRORED))
        mirror_update(thread);
}

/* The lanes of a gather share a moment, so earlier ones step back to keep their order. */
static void vacate_stamp(struct resident_line *set, uint32_t ways, uint64_t stamp)
{
    for (struct resident_line *way = set; way < set + ways; way++) {
        if (way->stamp == stamp && stamp > 1) {
            vacate_stamp(set, ways, stamp - 1);
            way->stamp--;
        }
    }
}

void simulate_access(struct thread *thread, const struct block *block, struct access *access,
                     struct address_range bytes, uint64_t moment)
{
    struct simulated_core *core = core_of(thread);
    const struct cache_shape *shape = &simulation.shapes[CACHE_D1];
    bool has_missed = false, is_doubtful = false;
    for (uint64_t line = bytes.start & -shape->line_size; line < bytes.start + bytes.size;
         line += shape->line_size) {
        struct resident_line *set = first_level_set(core->caches.lines[CACHE_D1], shape, line);
        struct resident_line *way = way_for(line, set, shape->ways, 1);
        const uint32_t place = (uint32_t)((char *)way - (char *)thread);
        if (way->address != line) {
            has_missed = true;
            is_doubtful |= way->stamp <= core->burst.first_level_start;
            catch_up(thread);
            if (simulation.tracks_writes && core->caches.is_dirty[place]) {
                core->caches.is_dirty[place] = false;
                write_back(thread, block, access, way->address);
            }
        }
        vacate_stamp(set, shape->ways, stamp_at(thread, moment));
        *way = (struct resident_line){line, stamp_at(thread, moment)};
        core->caches.hints[CACHE_D1][hint_of(shape, line)] = place;
        if (simulation.tracks_writes && access->kind == ACCESS_WRITE)
            core->caches.is_dirty[place] = true;
    }
    if (has_missed) {
        struct counting counting = begin_counting(thread, MOST_LINES_PER_MISS);
        count_miss(&counting, block, access, bytes, is_doubtful);
    }
}
