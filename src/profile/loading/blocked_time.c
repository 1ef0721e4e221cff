#include "profile/loading/blocked_time.h"

#include "profile/loading/load_periods.h"
#include "profile/loading/sample_rows.h"

/* A thread's blocked time is known exactly, and the watcher's probes share it out. They miss short
 * sleeps, whose time must not go to long ones. So those at one place stand for at most one probe
 * more than they saw, and at most this factor; the rest stays without a caller. */
#define MOST_STRETCH 1.25

struct life {
    struct image *image;
    struct thread_sums *thread;
};

static void add_elapsed(void *context, struct period period, uint64_t elapsed)
{
    const struct life *life = context;
    uint32_t number = life->image->profile->threads[life->thread->thread].number;
    uint32_t thread = image_thread_during(life->image, number, period, &(struct byte_reader){0});
    period_sum_of(&life->thread->periods, thread)->elapsed += elapsed;
}

/* Sets `sleep` of each period: a thread's blocked time fills what its running leaves of them. So
 * its wall time in a phase is the phase's elapsed time, whichever sleeps the probes met. */
static void share_out_sleep(struct image *image, struct thread_sums *thread, uint64_t total)
{
    struct period_sums *periods = &thread->periods;
    if (!profile_tells_periods_apart(image->profile)) {
        period_sum_of(periods, thread->thread)->sleep = total;
        return;
    }
    uint64_t birth = thread_birth(image, thread->thread);
    uint64_t death = birth + total + thread->time.measured;
    double weight = 0, gaps = 0, seen = 0, life = 0;
    for (uint32_t index = 0; index < periods->count; index++) {
        death += periods->sums[index].wall;
        weight += periods->sums[index].weight;
    }
    image_visit_periods(image, birth, death, add_elapsed, &(struct life){image, thread});
    g_autofree double *rooms = g_new(double, periods->count + 1);
    for (uint32_t index = 0; index < periods->count; index++) {
        const struct period_sum *sum = &periods->sums[index];
        double running = weight > 0 ? sum->weight / weight * (double)thread->time.measured : 0;
        gaps += rooms[index] = MAX((double)sum->elapsed - (double)sum->wall - running, 0);
        seen += MIN(rooms[index], (double)sum->probed);
        life += (double)sum->elapsed;
    }
    /* Queueing counts with the next sample, and so leaves room in a period that had no sleep. The
     * sleep that probes saw therefore comes first. */
    double first = MIN(seen, (double)total);
    struct portions sleeps = {.total = total};
    for (uint32_t index = 0; index < periods->count && life > 0; index++) {
        struct period_sum *sum = &periods->sums[index];
        double probed = MIN(rooms[index], (double)sum->probed);
        double share =
            gaps > seen ? (rooms[index] - probed) / (gaps - seen) : (double)sum->elapsed / life;
        sum->sleep =
            take_portion(&sleeps, probed / MAX(seen, 1) * first + share * ((double)total - first));
    }
}

static void place_unseen_sleeps(struct image *image, const struct thread_sums *thread,
                                const struct period_sum *sum, uint64_t most_rounding)
{
    struct profile *profile = image->profile;
    struct sample_row rest = {
        .whole = thread->thread, .thread = sum->thread, .kind = SAMPLE_BLOCKED};
    if (sum->last_placed && sum->sleep - sum->blocked <= most_rounding)
        rest = *sum->last_placed;
    else
        rest.stack.node = profile_intern_node(
            profile, NO_ID, profile_intern_address(profile, MARKER_MODULE, MARKER_BLOCKED));
    rest.samples = rest.waited = 0;
    rest.value = sum->sleep - sum->blocked;
    sample_row_add_costs(image, &rest);
}

void place_blocked_time(struct image *image, GArray *rows)
{
    struct sample_state *state = sample_state_of(image);
    enum ending ending = image->profile->processes[image->process].ending;
    /* Otherwise the threads' own sums lack the time since each last ran. */
    bool is_settled = ending != ENDING_NONE && ending != ENDING_SIGNAL;
    for (uint32_t index = 0; index < state->thread_count; index++) {
        struct thread_sums *thread = &state->threads[index];
        thread->blocked = is_settled ? thread->blocked : MAX(thread->blocked, thread->probed);
        if (thread->blocked > 0)
            share_out_sleep(image, thread, thread->blocked);
    }
    for (unsigned index = 0; index < rows->len; index++) {
        struct sample_row *row = &g_array_index(rows, struct sample_row, index);
        struct period_sum *sum = period_sum_of_row(image, row);
        double most = MIN(MOST_STRETCH, 1 + 1 / (double)MAX(row->samples, 1));
        double stretch = MIN((double)sum->sleep / (double)sum->probed, most);
        row->value = (uint64_t)MIN((double)row->value * stretch, (double)INT64_MAX);
        sum->last_placed = row;
        sample_row_add_costs(image, row);
    }
    for (uint32_t index = 0; index < state->thread_count; index++) {
        const struct thread_sums *thread = &state->threads[index];
        for (uint32_t each = 0; each < thread->periods.count; each++) {
            if (thread->periods.sums[each].sleep > thread->periods.sums[each].blocked)
                place_unseen_sleeps(image, thread, &thread->periods.sums[each], rows->len);
        }
    }
}
