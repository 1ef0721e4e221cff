#include "sampler/openmp/utilisation.h"

#include "recording/openmp_records.h"
#include "sampler/kernel.h"

enum {
    MOST_THREADS = 4096,
    MOMENTS_PER_CENSUS = 4,
    CENSUS_INTERVAL_PER_THREAD = 250000, /* Nanoseconds. It keeps the cost apart from the count. */
};

static struct {
    _Alignas(CACHE_LINE) int64_t open_regions;
    volatile uint64_t since;
    uint64_t total;
    uint32_t forker; /* The first thread to fork, plus 1. */
} parallel;

static struct {
    _Alignas(CACHE_LINE) bool is_locked;
    uint64_t next;    /* In elapsed time. */
    uint64_t covered; /* In ticks, like the times. */
    uint32_t most_working;
    uint64_t time_with[MOST_THREADS + 1];
} census;

void parallel_time_begin(const struct openmp_thread *self, uint64_t now)
{
    if (__atomic_fetch_add(&parallel.open_regions, 1, __ATOMIC_ACQ_REL) != 0)
        return;
    parallel.since = now;
    if (!parallel.forker) {
        census.covered = now;
        __atomic_store_n(&parallel.forker, self->status->id + 1, __ATOMIC_RELEASE);
    }
}

void parallel_time_end(uint64_t now)
{
    int64_t open = __atomic_load_n(&parallel.open_regions, __ATOMIC_ACQUIRE);
    uint64_t since;
    do
        since = parallel.since;
    while (open > 0 && !__atomic_compare_exchange_n(&parallel.open_regions, &open, open - 1, true,
                                                    __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE));
    if (open == 1)
        __atomic_add_fetch(&parallel.total, ticks_between(since, now), __ATOMIC_RELAXED);
}

/* Leaves a margin for the entries that the thread may overwrite meanwhile. */
static uint64_t oldest_change(uint64_t count)
{
    const uint64_t kept = HISTORY_LENGTH - HISTORY_LENGTH / 8;
    return count > kept ? count - kept : 0;
}

static uint64_t change_at(const struct openmp_thread *thread, uint64_t index)
{
    return thread->changes[index % HISTORY_LENGTH];
}

static bool was_working(const struct openmp_thread *thread, uint64_t moment)
{
    uint64_t high = thread->change_count;
    uint64_t low = oldest_change(high);
    bool working = false;
    while (low < high) {
        uint64_t middle = low + (high - low) / 2;
        uint64_t change = change_at(thread, middle);
        if (change >> 1 <= moment) {
            working = change & 1;
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return working;
}

/* Where changes come too fast for the histories, the part that they still cover stands for all. */
static void take_census(uint64_t now, uint64_t elapsed)
{
    uint64_t from = census.covered;
    uint64_t thread_count = 0;
    for (const struct openmp_thread *each = openmp_threads(); each; each = each->next) {
        uint64_t oldest = oldest_change(each->change_count);
        if (oldest > 0 && change_at(each, oldest) >> 1 > from)
            from = change_at(each, oldest) >> 1;
        thread_count++;
    }
    uint64_t step = ticks_between(from, now) / MOMENTS_PER_CENSUS;
    for (uint64_t index = 0; index < MOMENTS_PER_CENSUS; index++) {
        uint32_t working = 0;
        for (const struct openmp_thread *each = openmp_threads(); each; each = each->next)
            working += working < MOST_THREADS && was_working(each, from + step * index + step / 2);
        census.time_with[working] += ticks_between(census.covered, now) / MOMENTS_PER_CENSUS;
        if (working > census.most_working)
            census.most_working = working;
    }
    census.covered = now;
    census.next = elapsed + thread_count * CENSUS_INTERVAL_PER_THREAD;
}

static bool has_forked(void)
{
    return __atomic_load_n(&parallel.forker, __ATOMIC_ACQUIRE) != 0;
}

void utilisation_note_sample(const struct sample *sample)
{
    if (!has_forked() || sample->elapsed < census.next || !take_flag(&census.is_locked, 0))
        return;
    take_census(ticks_now(), sample->elapsed);
    drop_flag(&census.is_locked);
}

void utilisation_put(const struct flush *flush, struct tick_mark now, double nanoseconds_per_tick)
{
    if (!has_forked())
        return;
    if (flush->is_last && take_flag(&census.is_locked, 0)) {
        take_census(now.ticks, now.elapsed);
        drop_flag(&census.is_locked);
    }
    uint64_t total = __atomic_load_n(&parallel.total, __ATOMIC_ACQUIRE);
    if (__atomic_load_n(&parallel.open_regions, __ATOMIC_ACQUIRE) > 0)
        total += ticks_between(parallel.since, now.ticks);

    struct record_buffer *out = flush->out;
    uint32_t most_working = census.most_working;
    record_begin(out, RECORD_OPENMP_PROCESS);
    record_put_number(out, parallel.forker - 1);
    record_put_number(out, now.elapsed);
    record_put_number(out, (uint64_t)((double)total * nanoseconds_per_tick));
    record_put_number(out, most_working);
    for (uint32_t working = 1; working <= most_working; working++)
        record_put_number(out,
                          (uint64_t)((double)census.time_with[working] * nanoseconds_per_tick));
    record_end(out);
}

void utilisation_forget(void)
{
    if (has_forked())
        census = (__typeof__(census)){0};
    parallel = (__typeof__(parallel)){0};
}
