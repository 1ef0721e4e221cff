#include "optional_hooks/memory/sites.h"

#include "base/pages.h"
#include "optional_hooks/hooks.h"
#include "sampler/arch/ticks.h"
#include "sampler/bounds.h"

enum {
    SAMPLES_WITHOUT_REVIEW = 4096,
    SAMPLES_PER_REVIEW = 256,
    /* Samples are to take between these fractions of a thread's time. */
    LARGEST_SHARE = 50,
    SMALLEST_SHARE = 200,
    /* A site's period is at most its calls over this, so a rare site is seen whole. */
    CALLS_PER_PERIOD = 8,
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
        table->next = tables;
        tables = table;
    }
    if (table)
        table->is_taken = true;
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

static void review_interval(struct site_table *table, uint64_t start)
{
    uint64_t now = sampler->elapsed();
    table->time_spent += now - start;
    if (++table->samples % SAMPLES_PER_REVIEW != 0)
        return;
    uint64_t passed = now - table->last_review;
    if (table->samples >= SAMPLES_WITHOUT_REVIEW && table->time_spent * LARGEST_SHARE > passed)
        table->interval = least(2 * table->interval, LARGE_BLOCK);
    else if (table->time_spent * SMALLEST_SHARE < passed)
        table->interval = most(table->interval / 2, 1);
    table->time_spent = 0;
    table->last_review = now;
}

void site_end_sample(struct site_table *table, struct site *site, uint32_t holding, uint64_t start)
{
    settle(site);
    site->holding = holding;
    review_interval(table, start);
    uint64_t least_size = UINT64_C(1) << site->key % 64;
    uint64_t interval = most(table->interval, holdings_small_bytes() / LIVE_SAMPLES);
    uint64_t period =
        least(least(interval, LARGE_BLOCK) / least_size, site->counts.calls / CALLS_PER_PERIOD);
    /* Without a holding, the recording has ended. */
    site->period = holding == NO_ID ? UINT32_MAX : (uint32_t)most(period, 1);
    if (period > 1)
        holdings_note_gap(2 * period * least_size);
}
