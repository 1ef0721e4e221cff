#include "sampler/mpi/history.h"

#include "base/pages.h"
#include "sampler/bounds.h"
#include "sampler/mpi/gaps.h"
#include "sampler/ticks.h"

enum {
    STEP_LIMIT = 64,
    SAMPLE_LIMIT = 1024,
    BRIEF_GAP = 2048, /* Ticks. Polls that are closer than this are one step. */
    OUTWEIGHING = 8,  /* By how much an older stretch must be longer, to displace a later one. */
    NOTABLE_PER_HORIZON = 256,
    PINNED_GAPS = 2,
    PINNED_CALLS = 1, /* It tells when the ranks were last in step. */
};

struct step {
    uint64_t entered;
    float length;
    uint32_t site;
};

struct memory {
    struct step steps[STEP_LIMIT]; /* A ring. */
    struct gap_sample samples[SAMPLE_LIMIT];
};

/* A thread's room. */
struct __attribute__((may_alias)) history {
    struct memory *memory;
    uint64_t step_count;
    uint64_t last_left;
    uint32_t sample_count;
    bool was_sampled;
    float kernel_time; /* For the next sample. */
    uint8_t halvings;  /* In a long gap, each entry stands for 2^halvings samples. */
    uint16_t joined;
    bool was_in_vain; /* The last call. */
    struct recent_gaps gaps;
    uint64_t slept; /* As the samples since the last call tell. */
};

_Static_assert(sizeof(struct history) <= 64, "one cache line");

static struct history *history_of(struct sampled_thread *thread)
{
    return (struct history *)thread->room[EXTENSION_MPI_HISTORY];
}

static struct step *step_at(const struct history *history, uint64_t number)
{
    return &history->memory->steps[number % STEP_LIMIT];
}

static void add_step(struct history *history, const struct timing *timing)
{
    if (history->was_in_vain && timing->gap < BRIEF_GAP) {
        struct step *last = step_at(history, history->step_count - 1);
        last->length = (float)(int64_t)ticks_between(last->entered, timing->left);
    } else {
        *step_at(history, history->step_count++) =
            (struct step){timing->entered, (float)(int64_t)timing->inside, timing->site->id};
    }
}

void history_add_call(struct sampled_thread *thread, struct timing *timing, bool is_in_vain)
{
    struct history *history = history_of(thread);
    timing->history = history;
    timing->inside = ticks_between(timing->entered, timing->left);
    timing->gap = history->last_left ? ticks_between(history->last_left, timing->entered) : 0;
    if (!history->memory && !(history->memory = pages_allocate(sizeof *history->memory)))
        return;
    history->last_left = timing->left;
    if (history->sample_count > 0 || timing->gap >= SHORTEST_SLEEP) {
        gaps_add(&history->gaps, timing->site, timing->gap, timing->entered,
                 history->memory->samples, history->sample_count);
        history->sample_count = history->halvings = history->joined = 0;
    }
    if (history->was_sampled) {
        history->was_sampled = false;
        gaps_settle(&history->gaps, __atomic_exchange_n(&history->slept, 0, __ATOMIC_RELAXED),
                    timing->left);
    }
    add_step(history, timing);
    history->was_in_vain = is_in_vain;
}

void history_join_polls(struct timing *timing, bool is_in_vain)
{
    struct site *site = timing->site;
    if (site->polls.entered) {
        timing->entered = site->polls.entered;
        timing->inside += site->polls.inside;
        timing->gap = site->polls.gap;
    }
    site->polls.entered = is_in_vain ? timing->entered : 0;
    site->polls.inside = timing->inside;
    site->polls.gap = timing->gap;
}

/* An operation's past while it is filled, from the latest stretch to the oldest. The wait may be
 * short beside older stretches, so the latest notable ones are pinned: none can displace them. */
struct recall {
    struct operation *operation;
    float notable;
    float needed;     /* For a stretch that is not pinned. */
    int pinned;       /* These come first in the past. */
    int free_pins[2]; /* For gaps and for calls. */
};

static struct past_stretch *shortest_unpinned(const struct recall *recall)
{
    struct past_stretch *past = recall->operation->past, *shortest = &past[recall->pinned];
    for (int index = recall->pinned + 1; index < PAST_LIMIT; index++)
        shortest = past[index].length < shortest->length ? &past[index] : shortest;
    return shortest;
}

static void offer_stretch(struct recall *recall, uint32_t site, bool is_call, uint64_t end,
                          float length)
{
    bool is_pinned = recall->free_pins[is_call] > 0 && length >= recall->notable;
    if (!is_pinned && length < recall->needed)
        return;
    struct operation *operation = recall->operation;
    struct past_stretch *place = operation->past_count < PAST_LIMIT
                                     ? &operation->past[operation->past_count++]
                                     : shortest_unpinned(recall);
    if (is_pinned) {
        *place = operation->past[recall->pinned];
        place = &operation->past[recall->pinned++];
        recall->free_pins[is_call]--;
    }
    *place =
        (struct past_stretch){site, is_call, (float)ticks_between(end, operation->entered), length};
    if (operation->past_count == PAST_LIMIT)
        recall->needed = OUTWEIGHING * shortest_unpinned(recall)->length;
}

static uint64_t end_of(const struct step *step)
{
    return step->entered + (uint64_t)step->length;
}

void history_recall(const struct history *history, uint64_t horizon, struct operation *operation)
{
    uint64_t oldest = history->step_count - least(history->step_count, STEP_LIMIT);
    uint64_t start = operation->entered - least(operation->entered, horizon);
    struct recall recall = {.operation = operation,
                            .notable = (float)horizon / NOTABLE_PER_HORIZON,
                            .free_pins = {PINNED_GAPS, PINNED_CALLS}};
    for (uint64_t number = history->step_count; number-- > oldest;) {
        const struct step *step = step_at(history, number);
        if (step->entered < operation->entered)
            offer_stretch(&recall, step->site, true, end_of(step), step->length);
        if (number == oldest || step->entered <= start)
            break;
        float gap =
            (float)(int64_t)ticks_between(end_of(step_at(history, number - 1)), step->entered);
        if (step->entered <= operation->entered)
            offer_stretch(&recall, step->site, false, step->entered, gap);
    }
}

static void halve_samples(struct history *history)
{
    struct gap_sample *samples = history->memory->samples;
    for (uint32_t index = 0; index < SAMPLE_LIMIT; index += 2) {
        samples[index / 2] = (struct gap_sample){samples[index].stack,
                                                 samples[index].time + samples[index + 1].time};
    }
    history->sample_count = SAMPLE_LIMIT / 2;
    history->halvings++;
}

void history_note_sample(struct sampled_thread *thread, const struct sample *sample)
{
    struct history *history = history_of(thread);
    if (!history->memory)
        return;
    history->was_sampled = true;
    history->slept += sample->blocked;
    /* An earlier stack may be of another gap, so the next sample stands for that time too. */
    float running = (float)sample->running + history->kernel_time;
    history->kernel_time = sample->is_guess ? running : 0;
    if (sample->is_guess || thread->status.activity == ACTIVITY_MPI ||
        sample->activity == ACTIVITY_MPI)
        return;
    if (history->joined == 0) {
        if (history->sample_count == SAMPLE_LIMIT)
            halve_samples(history);
        history->memory->samples[history->sample_count++] = (struct gap_sample){sample->stack, 0};
    }
    history->memory->samples[history->sample_count - 1].time += running;
    history->joined = (history->joined + 1U) & ((1U << least(history->halvings, 16)) - 1);
}

void history_end_thread(struct sampled_thread *thread)
{
    struct history *history = history_of(thread);
    if (history->memory)
        pages_free(history->memory, sizeof *history->memory);
    *history = (struct history){0};
}
