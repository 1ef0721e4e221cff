/* What a page leaves out of a large profile must leave its totals and self costs as they were. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "formats/html/lanes.h"

enum {
    FUNCTIONS = 6,
    STACKS = 300,
    DEPTH = 12,
    RANKS = 20,
    HOT_COST = 100000,
};

/* Every rank has the same random stacks. The first is hot, and the others cost 1. */
static struct profile *random_profile(void)
{
    struct profile *profile = profile_create();
    profile->engine = ENGINE_SAMPLED;
    profile_intern_metric(profile, "cpu", UNIT_SECONDS);
    uint32_t locations[FUNCTIONS];
    for (int index = 0; index < FUNCTIONS; index++) {
        char name[] = {(char)('a' + index), '\0'};
        struct function function = {.name = name, .module = NO_ID, .file = NO_ID};
        struct location location = {.module = NO_ID,
                                    .function = profile_intern_function(profile, function),
                                    .file = NO_ID,
                                    .inlined_at = NO_ID};
        locations[index] = profile_intern_location(profile, location);
    }
    for (uint32_t rank = 0; rank < RANKS; rank++) {
        uint32_t process = profile_add_process(profile, (struct process){.rank = rank});
        uint32_t thread = profile_add_thread(profile, (struct thread){.process = process});
        g_autoptr(GRand) random = g_rand_new_with_seed(7);
        for (int stack = 0; stack < STACKS; stack++) {
            uint32_t node = NO_ID;
            for (int depth = 0; depth < DEPTH; depth++)
                node = profile_intern_node(profile, node,
                                           locations[g_rand_int_range(random, 0, FUNCTIONS)]);
            size_t row = costs_add_row(&profile->stack_costs, node, thread, 1);
            costs_add(&profile->stack_costs, row, 0, stack == 0 ? HOT_COST : 1);
        }
    }
    return profile;
}

static const char *first_note(const struct page *page)
{
    return json_string_value(json_array_get(page->pruned, 0)) ?: "";
}

static uint32_t depth_of(const struct outline *outline, uint32_t frame)
{
    uint32_t depth = 0;
    for (; frame != NO_ID; frame = outline->frames[frame].parent)
        depth++;
    return depth;
}

static void pruning_keeps_every_leaf_and_the_hot_stack(void **state)
{
    (void)state;
    OWNED(profile) *profile = random_profile();
    OWNED(view) *view = view_create(profile, &(struct selection){0}, NULL);
    OWNED(page) *page = page_create((struct page_limits){.frames = 400});
    OWNED(outline) *outline = outline_create(page, view, NULL);
    assert_true(view->frame_count > 2000);
    assert_in_range(outline->frame_count, DEPTH, 400);
    assert_non_null(strstr(first_note(page), "[pruned frames]"));

    for (uint32_t id = 0; id < view->frame_count; id++) {
        const struct frame *frame = &view->frames[id];
        uint32_t kept = outline->frame_ids[id];
        if (frame->self.amount == 0)
            continue;
        assert_int_equal(outline->places[outline->frames[kept].place].function, frame->function);
        if (frame->self.amount >= HOT_COST)
            assert_int_equal(depth_of(outline, kept), DEPTH);
    }
}

static void ranks_are_merged_in_blocks_only_past_the_limit(void **state)
{
    (void)state;
    OWNED(profile) *profile = random_profile();
    OWNED(view) *view = view_create(profile, &(struct selection){0}, NULL);
    OWNED(page) *page = page_create(DEFAULT_PAGE_LIMITS);
    OWNED(outline) *outline = outline_create(page, view, NULL);
    OWNED(lanes) *single = lanes_create(page, outline);
    assert_int_equal(single->count, RANKS);
    assert_int_equal(json_array_size(page->pruned), 0);

    /* One row for each frame is always allowed: about half of the 6,000 that there are. */
    page->limits.cost_bytes = 0;
    OWNED(lanes) *blocks = lanes_create(page, outline);
    assert_in_range(blocks->count * STACKS, STACKS, outline->frame_count);
    assert_non_null(strstr(first_note(page), "blocks of"));
    for (uint32_t rank = 0; rank < RANKS; rank++) {
        const struct lane *lane = &blocks->lanes[blocks->thread_lanes[rank]];
        assert_in_range(rank, lane->first_rank, lane->last_rank);
        assert_true(lane->last_rank < RANKS);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pruning_keeps_every_leaf_and_the_hot_stack),
        cmocka_unit_test(ranks_are_merged_in_blocks_only_past_the_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
