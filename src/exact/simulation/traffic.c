#include "exact/simulation/traffic.h"

#include "base/pages.h"
#include "exact/runtime/failure.h"
#include "exact/runtime/tool.h"
#include "exact/simulation/state.h"

/* A level has so many more dirty marks than lines that two resident ones hardly ever share one. */
enum {
    MARKS_PER_LINE_SHIFT = 8,
    SCATTER = 0x61c88647, /* Keeps arrays at round distances from sharing them. */
};

/* Each thread has one. Its marks and its lines follow it in memory. */
struct middle_level {
    struct last_level cache;
    uint64_t stamp;
    _Alignas(64) uint8_t marks[];
};

unsigned traffic_events[TRAFFIC_EVENTS];

static struct cache_shape middle_shape;
static uint8_t *last_marks;
static uint32_t (*slots)[TRAFFIC_EVENTS];

static unsigned mark_bits(const struct cache_shape *shape)
{
    return shape->set_shift + (32 - __builtin_clz(shape->ways)) + MARKS_PER_LINE_SHIFT;
}

static size_t marks_size(const struct cache_shape *shape)
{
    return (size_t)1 << (mark_bits(shape) - 3);
}

static size_t middle_size(void)
{
    return sizeof(struct middle_level) + marks_size(&middle_shape) + last_level_size(middle_shape);
}

/* Returns whether that changed it. Threads that race may lose a change. */
static bool set_mark(uint8_t *marks, const struct cache_shape *shape, uint64_t address,
                     bool is_dirty)
{
    uint64_t line = address >> shape->line_shift, bits = mark_bits(shape);
    uint64_t mark = (line + (line >> bits) * SCATTER) & ((UINT64_C(1) << bits) - 1);
    uint8_t before = __atomic_load_n(&marks[mark / 8], __ATOMIC_RELAXED);
    if ((before >> mark % 8 & 1) == is_dirty)
        return false;
    __atomic_store_n(&marks[mark / 8], before ^ 1 << mark % 8, __ATOMIC_RELAXED);
    return true;
}

unsigned traffic_of_miss(struct thread *thread, struct address_range bytes, bool misses_last)
{
    const struct cache_shape *last = &simulation.shapes[CACHE_LL];
    struct middle_level *middle = core_of(thread)->middle_level;
    unsigned events = 0;
    for (uint64_t line = bytes.start & -last->line_size; line < bytes.start + bytes.size;
         line += last->line_size) {
        if (misses_last)
            set_mark(last_marks, last, line, false);
        if (middle && last_level_line_misses(&middle->cache, line, ++middle->stamp,
                                             &(struct resident_line){0})) {
            set_mark(middle->marks, &middle_shape, line, false);
            events = 1U << MIDDLE_MISS;
        }
    }
    return events;
}

unsigned traffic_of_write_back(struct thread *thread, uint64_t address)
{
    struct middle_level *middle = core_of(thread)->middle_level;
    return 1U << FIRST_WRITE_BACK |
           (middle && set_mark(middle->marks, &middle_shape, address, true)) << MIDDLE_WRITE_BACK |
           set_mark(last_marks, &simulation.shapes[CACHE_LL], address, true) << LAST_WRITE_BACK;
}

uint32_t *traffic_slots(uint32_t slot)
{
    return slots[slot];
}

static void forget_slots(void)
{
    pages_clear(slots, COUNTER_LIMIT * sizeof *slots);
}

static void create_middle_level(struct thread *thread)
{
    if (middle_shape.ways == 0 || core_of(thread)->middle_level)
        return;
    struct middle_level *middle = core_of(thread)->middle_level = must_map(middle_size());
    middle->cache = last_level_in(middle->marks + marks_size(&middle_shape), middle_shape);
}

static void destroy_middle_level(struct thread *thread)
{
    if (core_of(thread)->middle_level)
        pages_free(core_of(thread)->middle_level, middle_size());
}

void traffic_init(struct geometry middle)
{
    static struct tool tool = {.thread_started = create_middle_level,
                               .thread_destroyed = destroy_middle_level,
                               .flushing = forget_slots};
    if (middle.size > 0)
        middle_shape = cache_shape_of(middle);
    last_marks = must_map(marks_size(&simulation.shapes[CACHE_LL]));
    slots = must_map(COUNTER_LIMIT * sizeof *slots);
    traffic_events[MIDDLE_MISS] = event_add_late("L2m", "misses");
    traffic_events[FIRST_WRITE_BACK] = event_add_late("D1wb", "write-backs");
    traffic_events[MIDDLE_WRITE_BACK] = event_add_late("L2wb", "write-backs");
    traffic_events[LAST_WRITE_BACK] = event_add_late("LLwb", "write-backs");
    simulation.tracks_writes = true;
    tool_add(&tool);
}
