#include "optional_hooks/memory/sites.h"

#include "base/clock.h"
#include "base/pages.h"
#include "sampler/arch/ticks.h"
#include "sampler/bounds.h"

enum {
    SAMPLES_PER_REVIEW = 256,
    SAMPLES_PER_TIMING = 16,
    /* Samples may take this fraction of a thread's time. Unused time is saved up, for bursts. */
    SHARE_OF_TIME = 50,
    MOST_SAVED_TIME = 30 * MILLISECOND,
    REVIEWS_TO_SPEND_SAVINGS = 32,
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
        table->interval = 1;
        table->saved_time = MOST_SAVED_TIME;
        table->next = tables;
        tables = table;
    }
    if (table) {
        table->is_taken = true;
        table->last_review = read_clock(CLOCK_THREAD_CPUTIME_ID);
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
        for (uint32_t index = 0; index < table->used_count; index++)
            settle(&table->sites[table->used[index]]);
    }
}

/* Holdings are a thread's own, so the next thread begins each site with a sample. */
void site_table_release(struct site_table *table)
{
    for (uint32_t index = 0; index < table->used_count; index++) {
        struct site *site = &table->sites[table->used[index]];
        settle(site);
        site->period = 1;
    }
    table->is_taken = false;
}

static void drop_sites(struct site_table *table)
{
    for (; table->used_count > 0; table->used_count--) {
        struct site *site = &table->sites[table->used[table->used_count - 1]];
        settle(site);
        *site = (struct site){0};
    }
}

struct site *site_open(struct site_table *table, uint64_t key)
{
    if (table->used_count >= SITE_SLOTS / 4 * 3)
        drop_sites(table);
    struct site *site = site_slot(table, key);
    if (!site->key) {
        *site = (struct site){.key = key, .period = 1, .holding = NO_ID};
        table->used[table->used_count++] = (uint16_t)(site - table->sites);
    }
    return site;
}

uint64_t site_begin_sample(const struct site_table *table)
{
    bool is_timed = table && table->samples % SAMPLES_PER_TIMING == 0;
    return is_timed ? read_clock(CLOCK_THREAD_CPUTIME_ID) : 0;
}

static void review_interval(struct site_table *table, uint64_t start)
{
    if (start != 0)
        table->time_spent += SAMPLES_PER_TIMING * (read_clock(CLOCK_THREAD_CPUTIME_ID) - start);
    if (++table->samples % SAMPLES_PER_REVIEW != 0)
        return;
    uint64_t now = read_clock(CLOCK_THREAD_CPUTIME_ID);
    uint64_t earned = (now - table->last_review) / SHARE_OF_TIME;
    uint64_t allowed = earned + table->saved_time / REVIEWS_TO_SPEND_SAVINGS;
    if (table->time_spent > allowed)
        table->interval = least(2 * table->interval, LARGE_BLOCK);
    else if (2 * table->time_spent < allowed)
        table->interval = most(table->interval / 2, 1);
    uint64_t saved = table->saved_time + earned;
    table->saved_time = least(saved - least(saved, table->time_spent), MOST_SAVED_TIME);
    table->time_spent = 0;
    table->last_review = now;
}

void site_end_sample(struct site_table *table, struct site *site, uint32_t holding, uint64_t start)
{
    settle(site);
    site->holding = holding;
    uint64_t least_size = UINT64_C(1) << site->key % 64;
    uint64_t interval = most(table->interval, holdings_small_bytes() / LIVE_SAMPLES);
    uint64_t paced = least(interval, LARGE_BLOCK) / least_size;
    /* A sample stands for no more calls than the site has had, so rare sites are seen too. */
    uint64_t period = least(paced, site->counts.calls);
    /* A longer interval would not spare those, nor large blocks. */
    if (period == paced && least_size < LARGE_BLOCK)
        review_interval(table, start);
    /* Without a holding, the recording has ended. */
    site->period = holding == NO_ID ? UINT32_MAX : (uint32_t)most(period, 1);
    if (period > 1)
        holdings_note_gap(2 * period * least_size);
}
