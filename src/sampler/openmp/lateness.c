#include "sampler/openmp/lateness.h"

#include "base/clock.h"
#include "sampler/bounds.h"
#include "stacks/tree.h"

enum {
    MOST_PLACES = 200000
};

/* The values of a place's tally. */
enum {
    LAST_THREADS_TIME,
    MEAN_TIME,
    VARIANCE, /* Of their difference, in square microseconds. */
};

struct place_tally {
    struct tally tally;
    uint32_t region, stack;
};

/* The tree numbers the pairs of a region and a stack, for all threads and without a lock. */
static struct stack_tree place_ids;
static struct stable_array places;

static void halve(struct recent_work *work)
{
    for (uint32_t index = 0; index < RECENT_WORK_LIMIT; index += 2) {
        struct work_sample joined = work->samples[index];
        joined.time += work->samples[index + 1].time;
        work->samples[index / 2] = joined;
    }
    work->count = RECENT_WORK_LIMIT / 2;
    work->stride = least(2 * work->stride + 1, UINT16_MAX);
}

static void add_work(struct recent_work *work, struct work_sample sample)
{
    if (work->count == RECENT_WORK_LIMIT)
        halve(work);
    work->samples[work->count++] = sample;
}

void lateness_note_sample(struct openmp_thread *self, const struct sample *sample)
{
    enum activity activity = self->status->activity;
    if (!sample->region || sample->region != self->status->region || sample->activity != activity ||
        activity == ACTIVITY_OPENMP_WAIT || activity == ACTIVITY_OPENMP_IDLE ||
        activity == ACTIVITY_OPENMP_RUNTIME)
        return;
    struct recent_work *work = &self->work;
    if (work->joined++ & work->stride) {
        work->samples[work->count - 1].time += sample->running;
        return;
    }
    work->joined = 1;
    add_work(work, (struct work_sample){sample->running, sample->stack, sample->region});
}

void lateness_note_inner_wait(struct openmp_thread *self, uint64_t ticks)
{
    add_work(&self->work, (struct work_sample){(uint64_t)((double)ticks * openmp_tick()),
                                               self->status->region, self->level->outer_region});
    self->work.joined = 0;
}

static bool is_at_barrier(const struct wait *wait, const struct level *level)
{
    return wait->barrier || wait == &level->closing;
}

/* The others run on meanwhile, but one that is misread is about as late as this one. */
static bool is_last(const struct openmp_thread *self)
{
    const struct level *own = self->level;
    uint32_t waiting = 0;
    for (const struct openmp_thread *each = openmp_threads(); each; each = each->next) {
        const struct level *level = __atomic_load_n(&each->level, __ATOMIC_ACQUIRE);
        if (!level || level->team != own->team || level->start != own->start)
            continue;
        const struct wait *wait = __atomic_load_n(&each->wait, __ATOMIC_ACQUIRE);
        if (!wait || wait->is_suspended || wait->activity != ACTIVITY_OPENMP_WAIT)
            return false;
        if (is_at_barrier(wait, level) && is_at_barrier(self->wait, own) &&
            wait->barrier != self->wait->barrier)
            return false;
        waiting++;
    }
    return waiting >= own->size;
}

static struct tally *find_tally(uint32_t region, uint32_t stack)
{
    if (stable_array_count(&places) >= MOST_PLACES)
        return NULL;
    uint32_t id = stack_tree_intern(&place_ids, NO_STACK, region, stack);
    while (stable_array_count(&places) < id) {
        if (stable_array_add(&places, sizeof(struct place_tally)) == NO_ID)
            return NULL;
    }
    if (id == NO_STACK)
        return NULL;
    /* Threads that meet here all write the same. */
    struct place_tally *place = stable_array_at(&places, id - 1, sizeof *place);
    place->region = region;
    place->stack = stack;
    place->tally.table = TALLIES_OPENMP_LATENESS;
    place->tally.has_slices = true;
    return &place->tally;
}

static void count_sample(const struct work_sample *sample, uint32_t size, bool was_last)
{
    struct tally *tally = find_tally(sample->region, sample->stack);
    uint64_t mean = sample->time / size;
    uint64_t excess = (was_last ? sample->time - mean : mean) / MICROSECOND;
    if (tally)
        tally_add(tally, (struct sums){{was_last ? sample->time : 0, mean, excess * excess}},
                  ticks_now());
}

void lateness_note_arrival(struct openmp_thread *self, bool is_after_task)
{
    struct recent_work *work = &self->work;
    const struct level *level = self->level;
    uint32_t region = self->status->region;
    /* Earlier samples may be of a region around this one. */
    uint32_t first = work->count;
    while (first > 0 && work->samples[first - 1].region == region)
        first--;
    bool was_last = first < work->count && level->size > 1 && is_last(self);
    /* Tasks go to whichever thread is free, so only those that end last keep anyone. */
    bool counts = level->size > 1 && (was_last || !is_after_task);
    for (uint32_t index = first; index < work->count; index++) {
        if (counts)
            count_sample(&work->samples[index], level->size, was_last);
        work->samples[index].region = level->outer_region;
    }
    work->joined = 0;
    if (!level->outer)
        work->count = work->stride = 0;
}

static void put_row(struct record_buffer *out, const struct tally *tally, struct sums sums,
                    void *unused)
{
    (void)unused;
    const struct place_tally *place = (const struct place_tally *)tally;
    record_put_number(out, place->region);
    record_put_number(out, place->stack);
    for (size_t value = LAST_THREADS_TIME; value <= VARIANCE; value++)
        record_put_number(out, sums.values[value]);
}

void lateness_put(const struct flush *flush)
{
    record_begin(flush->out, RECORD_OPENMP_LATENESS);
    tallies_put(TALLIES_OPENMP_LATENESS, flush, put_row, NULL);
    record_end(flush->out);
}

void lateness_forget(void)
{
    for (struct openmp_thread *each = openmp_threads(); each; each = each->next)
        each->work.count = 0;
    if (stable_array_count(&places) == 0)
        return;
    place_ids = (struct stack_tree){0};
    places = (struct stable_array){0};
}
