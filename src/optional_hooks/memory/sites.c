#include "optional_hooks/memory/sites.h"

#include <string.h>

#include "base/clock.h"
#include "base/pages.h"
#include "optional_hooks/hooks.h"
#include "sampler/bounds.h"

enum {
    SAMPLES_PER_REVIEW = 64,
    TICKS_PER_REVIEW = 1 << 24,
    LONGEST_SAMPLE = 1 << 17, /* In ticks. After more, the thread was off its processor. */
    TICKS_TO_FORGET_A_SAMPLE = 512,
    /* Samples may take this fraction of a thread's time, and borrow more. */
    SHARE_OF_TIME = 60,
    FREE_DEBT = 6 * MILLISECOND,
    DEBT_PER_DOUBLING = 1200 * MICROSECOND,
    MOST_DEBT = FREE_DEBT + 20 * DEBT_PER_DOUBLING,
    /* The interval is at least the small blocks' bytes over this, which bounds the live samples. */
    LIVE_SAMPLES = 16384,
};

static struct site_table *tables;

void sites_forget(void)
{
    tables = NULL;
}

struct site_table *site_table_take(void)
{
    struct site_table *table = tables;
    while (table && table->is_taken)
        table = table->next;
    if (!table && (table = pages_allocate(sizeof *table))) {
        table->random = ticks_now();
        table->next = tables;
        tables = table;
    }
    if (table) {
        table->is_taken = true;
        table->time_at_review = read_clock(CLOCK_THREAD_CPUTIME_ID);
    }
    return table;
}

static void settle(struct site *site)
{
    struct call_counts now = {__atomic_load_n(&site->counts.calls, __ATOMIC_RELAXED),
                              __atomic_load_n(&site->counts.bytes, __ATOMIC_RELAXED),
                              __atomic_load_n(&site->counts.temporaries, __ATOMIC_RELAXED)};
    struct call_counts news = {now.calls - site->settled.calls, now.bytes - site->settled.bytes,
                               now.temporaries - site->settled.temporaries};
    if (site->holding != NO_ID && (news.calls | news.bytes | news.temporaries))
        holding_add_calls(site->holding, news);
    site->settled = now;
}

void sites_settle(void)
{
    for (struct site_table *table = tables; table; table = table->next) {
        for (uint32_t index = 1; index <= table->count; index++)
            settle(&table->sites[index]);
    }
}

/* Holdings are a thread's own, so the next thread begins each site with a sample. */
void site_table_release(struct site_table *table)
{
    for (uint32_t index = 1; index <= table->count; index++) {
        settle(&table->sites[index]);
        table->sites[index].period = 1;
    }
    table->is_taken = false;
}

static void drop_sites(struct site_table *table)
{
    for (; table->count > 0; table->count--)
        settle(&table->sites[table->count]);
    memset(table->slots, 0, sizeof table->slots);
}

struct site *site_open(struct site_table *table, uint64_t key)
{
    if (table->count == SITE_LIMIT)
        drop_sites(table);
    uint16_t *slot = site_slot(table, key);
    if (!*slot) {
        *slot = (uint16_t)++table->count;
        table->sites[*slot] = (struct site){.key = key, .period = 1, .holding = NO_ID};
    }
    return &table->sites[*slot];
}

static void charge_sample(struct site_table *table, uint64_t start)
{
    uint64_t ticks = ticks_now();
    table->ticks_spent +=
        least(ticks_between(start, ticks), LONGEST_SAMPLE) + TICKS_TO_FORGET_A_SAMPLE;
    if (++table->samples < SAMPLES_PER_REVIEW && ticks - table->ticks_at_review < TICKS_PER_REVIEW)
        return;
    uint64_t now = read_clock(CLOCK_THREAD_CPUTIME_ID);
    uint64_t owed = table->debt + (uint64_t)((double)table->ticks_spent * sampler->tick_length());
    uint64_t earned = (now - table->time_at_review) / SHARE_OF_TIME;
    table->debt = least(owed - least(owed, earned), MOST_DEBT);
    table->samples = table->ticks_spent = 0;
    table->time_at_review = now;
    table->ticks_at_review = ticks;
}

/* The mean bytes from one sample to the next. It follows the debt and not the latest cost, as the
 * longest interval sets the error: a steady one is best, however much the program's pace varies. */
static uint64_t affordable_interval(const struct site_table *table)
{
    return UINT64_C(1) << (table->debt - least(table->debt, FREE_DEBT)) / DEBT_PER_DOUBLING;
}

void site_end_sample(struct site_table *table, struct site *site, uint32_t holding, uint64_t start)
{
    settle(site);
    site->holding = holding;
    uint64_t least_size = UINT64_C(1) << site->key % 64;
    uint64_t interval = most(affordable_interval(table), holdings_small_bytes() / LIVE_SAMPLES);
    uint64_t paced = least(interval, LARGE_BLOCK) / least_size;
    /* A site's first calls are sampled more, so rare ones are seen too. Each costs a walk. */
    uint64_t calls = least(site->counts.calls, LARGE_BLOCK);
    uint64_t period = least(paced, calls * calls);
    /* A longer interval would not spare those, nor large blocks. */
    if (period == paced && least_size < LARGE_BLOCK)
        charge_sample(table, start);
    /* Without a holding, the recording has ended. */
    site->period = holding == NO_ID ? UINT32_MAX : (uint32_t)most(period, 1);
    if (period > 1)
        holdings_note_gap(2 * period * least_size);
}
