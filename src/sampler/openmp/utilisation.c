#include "sampler/openmp/utilisation.h"

#include "recording/openmp_records.h"
#include "sampler/kernel.h"
#include "sampler/periods/tally.h"

enum {
    MOST_THREADS = 4096,
    MOMENTS_PER_CENSUS = 4,
    LONG_AGO = 1 << 22, /* Ticks. Phases may change far too often for a census at each. */
    CENSUS_INTERVAL_PER_THREAD = 250000, /* Nanoseconds. It keeps the cost apart from the count. */
};

static struct {
    _Alignas(CACHE_LINE) int64_t open_regions;
    uint32_t forker; /* The first thread to fork, plus 1. */
    struct solo_tally time;
} parallel;

static struct {
    _Alignas(CACHE_LINE) bool is_locked;
    uint64_t next;                            /* In elapsed time. */
    uint64_t covered;                         /* In ticks, like the times. */
    uint32_t most_working;                    /* The tallies are ready up to this. */
    struct tally time_with[MOST_THREADS + 1]; /* From 1. */
} census;

void parallel_time_begin(const struct openmp_thread *self, uint64_t now)
{
    if (__atomic_fetch_add(&parallel.open_regions, 1, __ATOMIC_ACQ_REL) != 0)
        return;
    if (!parallel.forker) {
        solo_tally_init(&parallel.time, TALLIES_OPENMP_THREADS, true);
        census.covered = now;
        __atomic_store_n(&parallel.forker, self->status->id + 1, __ATOMIC_RELEASE);
    }
    solo_tally_start(&parallel.time, now);
}

/* The timer stops first, since afterwards it may be another thread's. */
void parallel_time_end(uint64_t now)
{
    int64_t open = __atomic_load_n(&parallel.open_regions, __ATOMIC_ACQUIRE);
    while (open > 0) {
        bool is_last = open == 1;
        if (is_last)
            solo_tally_stop(&parallel.time, now);
        if (__atomic_compare_exchange_n(&parallel.open_regions, &open, open - 1, false,
                                        __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
            return;
        if (is_last)
            solo_tally_start(&parallel.time, now);
    }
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
        while (census.most_working < working)
            tally_init(&census.time_with[++census.most_working], TALLIES_OPENMP_THREADS);
        struct sums share = {{ticks_between(census.covered, now) / MOMENTS_PER_CENSUS}};
        if (working > 0)
            tally_add_lasting(&census.time_with[working], share, census.covered, now);
    }
    census.covered = now;
    census.next = elapsed + thread_count * CENSUS_INTERVAL_PER_THREAD;
}

static bool has_forked(void)
{
    return __atomic_load_n(&parallel.forker, __ATOMIC_ACQUIRE) != 0;
}

void utilisation_before_flush(void)
{
    bool is_due =
        has_forked() && (!census.next || ticks_between(census.covered, ticks_now()) > LONG_AGO);
    if (is_due && take_flag(&census.is_locked, 0)) {
        take_census(ticks_now(), sampler_elapsed());
        drop_flag(&census.is_locked);
    }
}

void utilisation_note_sample(const struct sample *sample)
{
    if (!has_forked() || sample->elapsed < census.next || !take_flag(&census.is_locked, 0))
        return;
    take_census(ticks_now(), sample->elapsed);
    drop_flag(&census.is_locked);
}

static void put_row(struct record_buffer *out, const struct tally *tally, struct sums sums,
                    void *nanoseconds_per_tick)
{
    record_put_number(out, tally->is_solo ? 0 : (uint64_t)(tally - census.time_with));
    record_put_number(out, (uint64_t)((double)sums.values[0] * *(double *)nanoseconds_per_tick));
}

void utilisation_put(const struct flush *flush, double nanoseconds_per_tick)
{
    if (!has_forked())
        return;
    record_begin(flush->out, RECORD_OPENMP_THREADS);
    record_put_number(flush->out, parallel.forker - 1);
    record_put_number(flush->out, sampler_elapsed());
    tallies_put(TALLIES_OPENMP_THREADS, flush, put_row, &nanoseconds_per_tick);
    record_end(flush->out);
}

void utilisation_forget(void)
{
    census.is_locked = false;
    census.next = census.most_working = 0;
    parallel = (__typeof__(parallel)){0};
}
