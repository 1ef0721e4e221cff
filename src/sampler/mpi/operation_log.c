#include "sampler/mpi/operation_log.h"

#include "base/pages.h"
#include "base/scramble.h"
#include "sampler/kernel.h"
#include "sampler/process/image.h"

enum {
    MOST_KEPT = 8192,
    FEWEST_KEPT = 256,
    KEPT_IN_JOB = 1 << 19,
    FIRST_SURE_SHIFT = 10,
};

struct thinning operation_thinning;

static struct {
    uint8_t rarity, sure_shift; /* The thinning, as powers of two. */
    bool is_locked;
    bool owes_all;
    struct operation *kept;
    uint32_t count, capacity, written;
    struct tick_mark opened;
} state;

static void update_thinning(void)
{
    operation_thinning = (struct thinning){1 / (double)(UINT64_C(1) << state.rarity),
                                           (double)(UINT64_C(1) << state.sure_shift)};
}

void operation_log_open(uint32_t world_size)
{
    if (state.kept)
        return;
    state.capacity = (uint32_t)least(most(KEPT_IN_JOB / world_size, FEWEST_KEPT), MOST_KEPT);
    state.opened = tick_mark_now();
    state.sure_shift = FIRST_SURE_SHIFT;
    update_thinning();
    __atomic_store_n(&state.kept, pages_allocate(state.capacity * sizeof *state.kept),
                     __ATOMIC_RELEASE);
}

uint64_t operation_log_start(void)
{
    return state.opened.ticks;
}

/* Lowers the chance by which most of them are kept. */
static void thin(void)
{
    uint32_t lucky = 0, kept = 0, written = 0;
    for (uint32_t index = 0; index < state.count; index++)
        lucky += lot_wins(state.kept[index].lot, operation_thinning.least_chance);
    if (lucky > state.count / 2 && state.rarity < LOT_BITS)
        state.rarity++;
    else
        state.sure_shift++;
    update_thinning();
    for (uint32_t index = 0; index < state.count; index++) {
        const struct operation *operation = &state.kept[index];
        if (!thinning_keeps(operation_thinning, operation->lot, operation->weight))
            continue;
        if (kept++ < index)
            state.kept[kept - 1] = state.kept[index];
        written += index < state.written;
    }
    state.count = kept;
    state.written = written;
}

void operation_log_keep(const struct ticket *ticket, const struct timing *timing, unsigned steps,
                        uint32_t siblings, uint64_t weight)
{
    enum {
        LAST_SHIFT = 62
    };
    if (!state.kept || !take_flag(&state.is_locked, SECOND))
        return;
    while (state.count == state.capacity && state.sure_shift < LAST_SHIFT)
        thin();
    if (state.count < state.capacity) {
        struct operation *operation = &state.kept[state.count++];
        *operation = (struct operation){.key = scramble(ticket->number) >> (64 - KEY_BITS),
                                        .lot = ticket->lot,
                                        .site = timing->site->id,
                                        .entered = timing->entered,
                                        .left = most(timing->left, timing->entered),
                                        .inside = (float)timing->inside,
                                        .weight = (float)weight,
                                        .partners = ticket->partners,
                                        .siblings = siblings,
                                        .phase = (uint16_t)image.status.phase,
                                        .party = (uint8_t)ticket->party,
                                        .steps = (uint8_t)steps};
        history_recall(timing->history, ticket->horizon, operation);
    }
    drop_flag(&state.is_locked);
}

static void put_operation(struct record_buffer *out, const struct operation *operation,
                          uint64_t previous)
{
    record_put_number(out, operation->key);
    record_put_number(out, operation->lot);
    record_put_number(out, operation->site);
    record_put_number(out, operation->party * 4U + operation->steps);
    record_put_number(out, operation->partners);
    record_put_number(out, operation->siblings);
    record_put_signed(out, (int64_t)(operation->entered - previous));
    record_put_number(out, operation->left - operation->entered);
    record_put_number(out, (uint64_t)operation->inside);
    record_put_number(out, (uint64_t)operation->weight);
    record_put_number(out, operation->phase);
    record_put_number(out, operation->past_count);
    for (const struct past_stretch *each = operation->past;
         each < operation->past + operation->past_count; each++) {
        record_put_number(out, each->site * 2U + each->is_call);
        record_put_number(out, (uint64_t)each->back);
        record_put_number(out, (uint64_t)each->length);
    }
}

/* Another thread may have come to a new site since the sites were written. */
static bool names_later_site(const struct operation *operation, uint32_t site_count)
{
    bool does = operation->site >= site_count;
    for (int index = 0; index < operation->past_count; index++)
        does |= operation->past[index].site >= site_count;
    return does;
}

void operation_log_flush(const struct flush *flush, uint32_t site_count)
{
    state.owes_all |= flush->from_start;
    if (!__atomic_load_n(&state.kept, __ATOMIC_ACQUIRE) ||
        !take_flag(&state.is_locked, flush->is_last ? 100 * MILLISECOND : 0))
        return;
    struct record_buffer *out = flush->out;
    struct tick_mark now = tick_mark_now();
    record_begin(out, RECORD_OPERATIONS);
    record_put_number(out, state.opened.ticks);
    record_put_number(out, state.opened.elapsed);
    record_put_number(out, now.ticks);
    record_put_number(out, now.elapsed);
    record_put_number(out, state.rarity);
    record_put_number(out, state.sure_shift);
    uint64_t previous = state.opened.ticks;
    uint32_t next = state.owes_all ? 0 : state.written;
    for (; next < state.count && !names_later_site(&state.kept[next], site_count); next++) {
        put_operation(out, &state.kept[next], previous);
        previous = state.kept[next].entered;
    }
    record_end(out);
    state.written = next;
    state.owes_all = false;
    drop_flag(&state.is_locked);
}
