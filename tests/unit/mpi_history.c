#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "sampler/mpi/gaps.h"
#include "sampler/mpi/history.h"

/* Ticks, below SHORTEST_SLEEP. */
enum {
    BRIEF = 1,
    DELAY = 2000,
    LONG = 20 * DELAY,
};

enum {
    SITE_OTHER,
    SITE_IN_STEP,
    SITE_AFTER_DELAY,
};

static struct sampled_thread thread;
static struct timing timing;

/* No gap here has a sample, or is long enough to be summed. */
void gaps_add(struct recent_gaps *recent, const struct site *site, uint64_t length, uint64_t end,
              const struct gap_sample *samples, uint32_t sample_count)
{
    (void)recent, (void)site, (void)length, (void)end, (void)samples, (void)sample_count;
    fail();
}

void gaps_settle(struct recent_gaps *recent, uint64_t slept, uint64_t now)
{
    (void)recent, (void)slept, (void)now;
    fail();
}

static int begin(void **state)
{
    (void)state;
    history_end_thread(&thread);
    timing = (struct timing){0};
    return 0;
}

static void add_steps(int count, uint64_t gap, uint32_t site, uint64_t length)
{
    for (int step = 0; step < count; step++) {
        uint64_t entered = timing.left + gap;
        timing = (struct timing){
            .site = &(struct site){.id = site}, .entered = entered, .left = entered + length};
        history_add_call(&thread, &timing, false);
    }
}

/* How much of the last call's past is at one site, if that call is the first of its kind. */
static uint64_t recalled(uint32_t site, bool is_call)
{
    struct operation operation = {.entered = timing.entered};
    history_recall(timing.history, timing.entered, &operation);
    uint64_t sum = 0;
    for (int index = 0; index < operation.past_count; index++) {
        struct past_stretch stretch = operation.past[index];
        sum += stretch.site == site && stretch.is_call == is_call ? (uint64_t)stretch.length : 0;
    }
    return sum;
}

static void test_a_long_start_leaves_the_last_of_like_gaps(void **state)
{
    (void)state;
    add_steps(1, BRIEF, SITE_OTHER, LONG);
    add_steps(8, DELAY + 1, SITE_OTHER, BRIEF);
    add_steps(1, DELAY, SITE_AFTER_DELAY, BRIEF);
    assert_int_equal(recalled(SITE_AFTER_DELAY, false), DELAY);
    assert_int_equal(recalled(SITE_OTHER, true), LONG);
}

static void test_long_steps_leave_a_short_delay_and_the_wait_before_it(void **state)
{
    (void)state;
    add_steps(8, LONG, SITE_OTHER, BRIEF);
    add_steps(1, LONG, SITE_IN_STEP, DELAY);
    add_steps(2, DELAY, SITE_AFTER_DELAY, BRIEF);
    add_steps(10, BRIEF, SITE_OTHER, BRIEF);
    assert_int_equal(recalled(SITE_AFTER_DELAY, false), 2 * DELAY);
    assert_int_equal(recalled(SITE_IN_STEP, true), DELAY);
}

static void test_long_delays_displace_later_short_steps(void **state)
{
    (void)state;
    add_steps(1, BRIEF, SITE_OTHER, BRIEF);
    add_steps(3, LONG, SITE_AFTER_DELAY, BRIEF);
    add_steps(20, DELAY, SITE_OTHER, DELAY);
    assert_int_equal(recalled(SITE_AFTER_DELAY, false), 3 * LONG);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(test_a_long_start_leaves_the_last_of_like_gaps, begin),
        cmocka_unit_test_setup(test_long_steps_leave_a_short_delay_and_the_wait_before_it, begin),
        cmocka_unit_test_setup(test_long_delays_displace_later_short_steps, begin),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
