#include "exact/simulation/misses.h"

#include "exact/simulation/traffic.h"
#include "exact/translator/code_cache.h"

#define RARELY(condition) __builtin_expect(condition, false)

enum {
    MOST_LINES_PER_MISS = 2 /* In the last level. */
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

bool has_easy_misses(const struct block *block, enum access_kind kind)
{
    return !needs_more_than_mirror(block) && !simulation.tracks_writes && !simulation.has_bursts &&
           simulation.shapes[level_of(kind)].line_size == simulation.shapes[CACHE_LL].line_size &&
           simulation.shapes[CACHE_LL].set_mask > 0;
}

static inline void count_miss(struct counting *counting, const struct block *block,
                              struct access *access, struct address_range bytes, bool is_doubtful)
{
    struct thread *thread = counting->thread;
    if (simulation.has_bursts) {
        count_in_burst(thread, block, access, bytes, is_doubtful, counting->stamp);
        counting->stamp += MOST_LINES_PER_MISS;
        return;
    }
    count_late(thread, block, access, &access->first_miss_slot,
               simulation.first_misses[access->kind]);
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

/* A line of a first level that a run has missed. */
struct miss {
    struct access *access;
    struct address_range bytes;
};

static inline struct line_check *check_of(const struct note *note)
{
    return (struct line_check *)(note->subject & ~(uintptr_t)NOTE_IS_DOUBTFUL);
}

static inline struct access_run *run_of(struct line_check *check)
{
    return (struct access_run *)(check - (check->offset > 0));
}

/* It is a miss of the first access that touches the line. */
static inline struct miss miss_of(struct line_check *check, uint64_t byte, uint64_t line_size)
{
    const uint64_t from_line = (byte & (line_size - 1)) - check->offset;
    struct access *access = run_of(check)->accesses;
    while (from_line + access->offset + access->last_byte >= line_size + access->last_byte)
        access++;
    return (struct miss){access, {byte - check->offset + access->offset, access_size(access)}};
}

/* Whether the next note is of the other line of the same pass through a run. */
static inline bool is_other_line(const struct note *note, const struct note *next)
{
    const struct line_check *last = check_of(note) + 1;
    return check_of(next) == last && next->value == note->value + last->offset;
}

/* Returns the note after the miss, and after the eviction that may follow it. */
static const struct note *read_miss(struct thread *thread, const struct note *note,
                                    struct miss *miss)
{
    struct access_run *run = run_of(check_of(note));
    *miss = miss_of(check_of(note), note->value,
                    simulation.shapes[level_of(run->accesses->kind)].line_size);
    if ((++note)->subject == NOTE_EVICTION)
        write_back(thread, run->block, run->accesses, note++->value);
    return note;
}

/* Counts a run that has missed one line or both, and returns the next note. */
static const struct note *count_run(struct counting *counting, const struct note *note)
{
    const struct block *block = run_of(check_of(note))->block;
    bool is_doubtful = note->subject & NOTE_IS_DOUBTFUL;
    struct miss one, other;
    const struct note *next = read_miss(counting->thread, note, &one);
    if (is_other_line(note, next)) {
        is_doubtful |= next->subject & NOTE_IS_DOUBTFUL;
        next = read_miss(counting->thread, next, &other);
        const struct miss earlier = other.access < one.access ? other : one;
        if (other.access != one.access)
            count_miss(counting, block, earlier.access, earlier.bytes, is_doubtful);
        one = other.access < one.access ? one : other;
    }
    count_miss(counting, block, one.access, one.bytes, is_doubtful);
    return next;
}

/* Counts the commonest misses, and returns the first note that is none. They are of one line, and
 * find what they need at home in the last level. */
__attribute__((noinline)) static const struct note *
count_easy_misses(struct thread *thread, const struct note *note, uint64_t stamp)
{
    const struct last_level cache = simulation.last_level;
    const uint64_t size = cache.shape.line_size;
    const bool keeps_owners = simulation.keeps_owners;
    uint64_t *const events = &thread->events[simulation.first_misses[ACCESS_FETCH]];
    for (;; note++) {
        __builtin_prefetch(home_of(&cache, note[NOTES_AHEAD].value), true);
        struct line_check *check = (struct line_check *)note->subject;
        struct resident_line *home = home_of(&cache, note->value);
        const uint64_t offset = note->value - home->address;
        if (note->subject % sizeof *check != 0 || offset >= size)
            return note;
        stamp += MOST_LINES_PER_MISS;
        struct miss miss = {((struct access_run *)check)->accesses, {note->value, 0}};
        if (check->offset == 0 && offset + check[1].offset < size) {
            miss.bytes.start += miss.access->offset;
        } else {
            if (!run_of(check)->accesses->is_easy || check_of(note + 1) == check + 1)
                return note;
            miss = miss_of(check, note->value, size);
            const uint64_t first = miss.bytes.start, last = first + miss.access->last_byte;
            if ((first ^ last) >= size) {
                const uint64_t other_byte = check->offset > 0 ? first : last;
                struct resident_line *other = home_of(&cache, other_byte);
                if (other_byte - other->address >= size)
                    return note;
                other->stamp = stamp - 1;
            }
        }
        const uint32_t slot = miss.access->first_miss_slot;
        if (!miss.access->is_easy || slot == NO_ID)
            return note;
        home->stamp = stamp;
        thread->counters[slot]++;
        events[miss.access->kind]++;
        if (keeps_owners && miss.access->kind != ACCESS_FETCH)
            count_for_owner(thread, &core_of(thread)->owner_counts,
                            owner_of_address(miss.bytes.start), slot);
    }
}

__attribute__((flatten, noinline)) static void work_off_queue(struct thread *thread)
{
    struct simulated_core *core = core_of(thread);
    const size_t count = core->queued_bytes / sizeof *core->queue;
    struct counting counting = begin_counting(thread, count * MOST_LINES_PER_MISS);
    core->queued_bytes = 0;
    core->queue[count].subject = NOTE_END;
    for (const struct note *note = core->queue; note->subject != NOTE_END;) {
        if (note->subject == NOTE_RETURN) {
            mirror_leave_to(thread, note++->value / sizeof(struct frame));
        } else if (note->subject == NOTE_CALL) {
            mirror_enter(thread, (struct tally *)note++->value);
        } else {
            const struct note *first = note;
            if (!thread->touched_end && !simulation.has_bursts)
                note = count_easy_misses(thread, first, counting.stamp);
            counting.stamp += (uint64_t)(note - first) * MOST_LINES_PER_MISS;
            if (note->subject % 2 == 0)
                note = count_run(&counting, note);
        }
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

void simulate_access(struct thread *thread, const struct block *block, struct access *access,
                     struct address_range bytes, uint64_t moment)
{
    struct simulated_core *core = core_of(thread);
    const struct cache_shape *shape = &simulation.shapes[CACHE_D1];
    bool has_missed = false, is_doubtful = false;
    for (uint64_t line = bytes.start & -shape->line_size; line < bytes.start + bytes.size;
         line += shape->line_size) {
        struct resident_line *way = first_level_way(core->caches.lines[CACHE_D1], shape, line);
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
