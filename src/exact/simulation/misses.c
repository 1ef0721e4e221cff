#include "exact/simulation/misses.h"

#include "exact/simulation/traffic.h"
#include "exact/translator/code_cache.h"

#define RARELY(condition) __builtin_expect(condition, false)

enum {
    MOST_LINES_PER_RUN = 4 /* In the last level: two accesses miss, and both span two. */
};

/* What a thread needs to count a number of misses. Being local, it can stay in registers. */
struct counting {
    struct thread *thread;
    struct last_level last_level;
    uint64_t stamp; /* The last that it has used there. */
};

static inline struct counting begin_counting(struct thread *thread, uint64_t most_lines)
{
    static _Alignas(64) _Atomic uint64_t stamps_taken;
    return (struct counting){thread, simulation.last_level,
                             atomic_fetch_add(&stamps_taken, most_lines)};
}

/* Counts one of a late event, at the access. */
__attribute__((noinline)) static void count_late(struct thread *thread, const struct block *block,
                                                 const struct access *access, uint32_t *slot,
                                                 unsigned event)
{
    mirror_count(thread, block, counter_at(slot, (struct origin){block, access->index}, event),
                 event, 1);
}

/* `events` is a set of traffic_event. */
__attribute__((noinline)) static void count_traffic(struct thread *thread,
                                                    const struct block *block,
                                                    struct access *access, unsigned events)
{
    uint32_t *slots = traffic_slots(
        counter_at(&access->first_miss_slot, (struct origin){block, access->index}, access->event));
    for (; events != 0; events &= events - 1) {
        const enum traffic_event event = __builtin_ctz(events);
        uint32_t slot = slots[event] - 1;
        count_late(thread, block, access, &slot, traffic_events[event]);
        slots[event] = slot + 1;
    }
}

static inline bool misses_last_level(struct counting *counting, struct address_range bytes)
{
    const struct last_level *cache = &counting->last_level;
    const uint64_t first = bytes.start & -cache->shape.line_size;
    const uint64_t last = (bytes.start + bytes.size - 1) & -cache->shape.line_size;
    struct resident_line replaced;
    bool is_miss = last_level_line_misses(cache, first, ++counting->stamp, &replaced);
    if (last != first)
        is_miss |= last_level_line_misses(cache, last, ++counting->stamp, &replaced);
    return is_miss;
}

static bool is_easy(const struct thread *thread, const struct block *block,
                    const struct access *access)
{
    return !needs_more_than_mirror(block) && !thread->touched_end && !simulation.tracks_writes &&
           simulation.shapes[level_of(access)].line_size == simulation.shapes[CACHE_LL].line_size;
}

/* `missed` is a set of note_kind. */
static inline void count_miss(struct counting *counting, const struct block *block,
                              struct access *access, struct address_range bytes, unsigned missed)
{
    struct thread *thread = counting->thread;
    if (RARELY(!access->is_easy)) {
        if (simulation.has_bursts) {
            count_in_burst(thread, block, access, bytes, missed & MISS_IS_DOUBTFUL,
                           counting->stamp);
            counting->stamp += 2;
            return;
        }
        count_late(thread, block, access, &access->first_miss_slot, access->event);
        __atomic_store_n(&access->is_easy, is_easy(thread, block, access), __ATOMIC_RELEASE);
    } else {
        thread->counters[access->first_miss_slot]++;
        thread->events[access->event]++;
    }
    const bool misses_last = misses_last_level(counting, bytes);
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

/* D1 has evicted a dirty line, to make room for the access. */
static void write_back(struct thread *thread, const struct block *block, struct access *access,
                       uint64_t line)
{
    count_traffic(thread, block, access, traffic_of_write_back(thread, line));
}

/* Each missing line is a miss of the first access that touches it. */
static inline void count_run(struct counting *counting, struct access_run *run, uint64_t address,
                             unsigned missed)
{
    const int second_line = run->line_size - (int)(address & (run->line_size - 1));
    for (struct access *access = run->accesses; missed & (MISSED_FIRST_LINE | MISSED_SECOND_LINE);
         access++) {
        const unsigned touched = (access->offset < second_line) * MISSED_FIRST_LINE +
                                 (access->offset + access->size > second_line) * MISSED_SECOND_LINE;
        if (touched & missed)
            count_miss(counting, run->block, access,
                       (struct address_range){address + (uint64_t)access->offset, access->size},
                       missed);
        missed &= ~touched;
    }
}

static struct access_run *run_of(const struct note *note)
{
    return (struct access_run *)(code_cache.start +
                                 (note->run - (uint32_t)(uintptr_t)code_cache.start));
}

__attribute__((noinline)) static void follow_note(struct thread *thread, const struct note *note)
{
    if (note->kind == NOTE_RETURN)
        mirror_leave_to(thread, note->value / sizeof(struct frame));
    else if (note->kind == NOTE_CALL)
        mirror_enter(thread, (struct tally *)note->value);
    else
        write_back(thread, run_of(note)->block, run_of(note)->accesses, note->value);
}

/* Counts the commonest misses, and returns the first note that is none. They are of one line, which
 * is at home in the last level, and of an access that lies within it. */
__attribute__((noinline)) static const struct note *
count_easy_misses(struct thread *thread, const struct note *note, uint64_t stamp)
{
    const struct last_level cache = simulation.last_level;
    const uint64_t size = cache.shape.line_size;
    for (;; note++) {
        __builtin_prefetch(home_of(&cache, note[NOTES_AHEAD].value), true);
        if (note->kind != MISSED_FIRST_LINE && note->kind != MISSED_SECOND_LINE)
            return note;
        const uint64_t line = (note->value & -size) + (note->kind - MISSED_FIRST_LINE) * size;
        const struct access *access = run_of(note)->accesses;
        uint64_t offset = note->value + (uint64_t)access->offset - line;
        while (offset + access->size - 1 >= size + access->size - 1 && access->is_easy)
            offset = note->value + (uint64_t)(++access)->offset - line;
        struct resident_line *home = home_of(&cache, line);
        if (!access->is_easy || offset > size - access->size || home->address != line)
            return note;
        home->stamp = ++stamp;
        thread->counters[access->first_miss_slot]++;
        thread->events[access->event]++;
        if (simulation.keeps_owners && access->kind != ACCESS_FETCH)
            count_for_owner(thread, &core_of(thread)->owner_counts, owner_of_address(line + offset),
                            access->first_miss_slot);
    }
}

__attribute__((flatten, noinline)) static void work_off_queue(struct thread *thread)
{
    struct simulated_core *core = core_of(thread);
    const size_t count = core->queued_bytes / sizeof *core->queue;
    struct counting counting = begin_counting(thread, count * MOST_LINES_PER_RUN);
    core->queued_bytes = core->queue[count].kind = 0;
    for (const struct note *note = core->queue;; note++) {
        const struct note *first = note;
        note = count_easy_misses(thread, first, counting.stamp);
        counting.stamp += (uint64_t)(note - first);
        if (note == core->queue + count)
            return;
        if (note->kind >= NOTE_RETURN)
            follow_note(thread, note);
        else
            count_run(&counting, run_of(note), note->value, note->kind);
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

/* Takes at most a line's length through the first level, and returns which lines missed. */
static unsigned touch(struct thread *thread, const struct block *block, struct access *access,
                      struct address_range bytes, uint64_t moment)
{
    struct first_level *cache = &core_of(thread)->caches[level_of(access)];
    const struct cache_shape *shape = &simulation.shapes[level_of(access)];
    unsigned missed = 0, which = MISSED_FIRST_LINE;
    for (uint64_t line = bytes.start & -shape->line_size; line < bytes.start + bytes.size;
         line += shape->line_size, which = MISSED_SECOND_LINE) {
        struct loose_line evicted;
        if (first_level_line_misses(cache, shape, line, stamp_at(thread, moment), &evicted)) {
            missed |= which;
            if (evicted.line.stamp <= core_of(thread)->burst.first_level_start)
                missed |= MISS_IS_DOUBTFUL;
            catch_up(thread);
            if (evicted.is_dirty)
                write_back(thread, block, access, evicted.line.address);
        }
        if (simulation.tracks_writes && access->kind == ACCESS_WRITE)
            cache->is_dirty[place_of(shape, line)] = true;
    }
    return missed;
}

void simulate_access(struct thread *thread, const struct block *block, struct access *access,
                     struct address_range bytes, uint64_t moment)
{
    const unsigned missed = touch(thread, block, access, bytes, moment);
    if (missed != 0) {
        struct counting counting = begin_counting(thread, MOST_LINES_PER_RUN);
        count_miss(&counting, block, access, bytes, missed);
    }
}

void finish_run(struct thread *thread, void *unused)
{
    (void)unused;
    const struct pending_run *pending = &core_of(thread)->pending;
    struct access_run *run = pending->run;
    const struct address_range bytes = {pending->address, run->last_byte + 1};
    catch_up(thread);
    const unsigned missed =
        pending->missed | touch(thread, run->block, run->accesses, bytes, run->moment);
    struct counting counting = begin_counting(thread, MOST_LINES_PER_RUN);
    count_run(&counting, run, pending->address, missed);
}
