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
    if (work->count == RECENT_WORK_LIMIT)
        halve(work);
    work->joined = 1;
    work->samples[work->count++] =
        (struct work_sample){sample->running, sample->stack, sample->region};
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
        if (!wait || wait->is_suspended || wait->barrier != self->wait->barrier ||
            (!wait->barrier && wait != &level->closing))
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

void lateness_note_arrival(struct openmp_thread *self, bool is_after_task)
{
    struct recent_work *work = &self->work;
    uint32_t size = self->level->size, region = self->status->region;
    bool was_last = size > 1 && is_last(self);
    /* Tasks go to whichever thread is free, so only those that end last keep anyone. */
    bool counts = size > 1 && (was_last || !is_after_task);
    uint64_t now = ticks_now();
    /* Earlier samples may be of a region around this one. */
    for (; work->count > 0 && work->samples[work->count - 1].region == region; work->count--) {
        const struct work_sample *sample = &work->samples[work->count - 1];
        struct tally *tally = counts ? find_tally(region, sample->stack) : NULL;
        uint64_t mean = sample->time / size;
        uint64_t excess = (was_last ? sample->time - mean : mean) / MICROSECOND;
        if (tally)
            tally_add(tally, (struct sums){{was_last ? sample->time : 0, mean, excess * excess}},
                      now);
    }
    work->joined = 0;
    if (!self->level->outer)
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
