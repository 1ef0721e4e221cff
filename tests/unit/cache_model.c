/* The cache model against a plain one, on seeded random traces. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <glib.h>

#include "exact/simulation/cache_model.h"

enum {
    ACCESSES = 200000
};

/* One queue of line numbers per set, the newest first. */
static bool plain_misses(GQueue *sets, struct geometry geometry, uint64_t address, uint64_t size)
{
    bool is_miss = false;
    for (uint64_t line = address / geometry.line_size;
         line <= (address + size - 1) / geometry.line_size; line++) {
        GQueue *set = &sets[line % geometry_sets(geometry)];
        is_miss |= !g_queue_remove(set, (void *)line);
        g_queue_push_head(set, (void *)line);
        if (set->length > geometry.ways)
            g_queue_pop_tail(set);
    }
    return is_miss;
}

static bool first_level_misses(struct resident_line *lines, const struct cache_shape *shape,
                               uint64_t address, uint64_t size, uint64_t stamp)
{
    bool is_miss = false;
    for (uint64_t line = address & -shape->line_size; line < address + size;
         line += shape->line_size) {
        struct resident_line *way =
            way_for(line, first_level_set(lines, shape, line), shape->ways, 1);
        is_miss |= way->address != line;
        *way = (struct resident_line){line, stamp};
    }
    return is_miss;
}

static bool last_level_misses(const struct last_level *cache, uint64_t address, uint64_t size,
                              uint64_t stamp)
{
    bool is_miss = false;
    struct resident_line replaced;
    for (uint64_t line = address & -cache->shape.line_size; line < address + size;
         line += cache->shape.line_size)
        is_miss |= last_level_line_misses(cache, line, stamp, &replaced);
    return is_miss;
}

/* Regions a power of two apart compete for sets. */
static uint64_t random_address(GRand *random, struct geometry geometry)
{
    uint64_t region = (uint64_t)g_rand_int_range(random, 1, 5)
                      << (g_rand_boolean(random) ? 24 : 44);
    return region + (uint64_t)g_rand_int_range(random, 0, (int32_t)geometry.size / 4 + 1);
}

static void compare_on_a_trace(struct geometry geometry, unsigned seed)
{
    struct cache_shape shape = cache_shape_of(geometry);
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autofree struct resident_line *first = g_new0(struct resident_line, FIRST_LEVEL_LINE_LIMIT);
    g_autofree void *memory = g_malloc0(last_level_size(shape));
    struct last_level last = last_level_in(memory, shape);
    g_autofree GQueue *sets = g_new0(GQueue, geometry_sets(geometry));
    unsigned misses = 0;
    for (uint64_t time = 1; time <= ACCESSES; time++) {
        uint64_t address = random_address(random, geometry),
                 size = 1U << g_rand_int_range(random, 0, 5);
        bool is_miss = plain_misses(sets, geometry, address, size);
        assert_int_equal(first_level_misses(first, &shape, address, size, time), is_miss);
        assert_int_equal(last_level_misses(&last, address, size, time), is_miss);
        misses += is_miss;
    }
    assert_in_range(misses, ACCESSES / 10, ACCESSES - ACCESSES / 10);
    for (uint64_t set = 0; set < geometry_sets(geometry); set++)
        g_queue_clear(&sets[set]);
}

static void both_levels_agree_with_the_plain_model(void **state)
{
    (void)state;
    static const struct geometry geometries[] = {
        {32768, 8, 64}, {49152, 12, 64}, {4096, 1, 32}, {65536, 2, 128}, {2048, 16, 16},
    };
    for (unsigned index = 0; index < G_N_ELEMENTS(geometries); index++)
        compare_on_a_trace(geometries[index], index);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(both_levels_agree_with_the_plain_model)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
