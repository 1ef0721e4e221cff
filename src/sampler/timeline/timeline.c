#include "sampler/timeline/timeline.h"

#include "recording/stretches.h"
#include "sampler/bounds.h"
#include "sampler/kernel.h"
#include "sampler/mpi/intercept.h"
#include "sampler/openmp/openmp.h"
#include "sampler/process/image.h"

/* A thread's room. */
struct __attribute__((may_alias)) track {
    uint64_t covered; /* Up to when its stretches reach; 0 before the first. */
    uint64_t blocked; /* Since then. */
};

static struct {
    bool is_locked;
    uint32_t live_tracks, most_tracks;
} state;
static struct stretches stretches;

static struct track *track_of(struct sampled_thread *thread)
{
    return (struct track *)thread->room[EXTENSION_TIMELINE];
}

static void add_stretch(struct track *track, struct recorded_stretch stretch, uint64_t length)
{
    stretch.phase = (uint16_t)image.status.phase;
    stretch.start = track->covered;
    stretch.end = track->covered += length;
    stretches_add(&stretches, stretch, state.most_tracks);
}

/* A thread's clocks say how long it slept, and the OpenMP and MPI hooks whether it was waiting.
 * Any other sleep is taken to be in the region of the sample after it. */
static void add_blocked(struct track *track, uint32_t thread, uint32_t region,
                        const struct recent_waits *waits, uint64_t in_mpi)
{
    uint64_t waited = 0;
    for (size_t activity = 0; activity < WAITING_ACTIVITY_LIMIT; activity++)
        waited += waits->time[activity];
    double asleep = waited > track->blocked ? (double)track->blocked / (double)waited : 1;

    struct recorded_stretch stretch = {.thread = thread, .is_blocked = true};
    uint64_t end = track->covered + track->blocked;
    for (size_t activity = 0; activity < WAITING_ACTIVITY_LIMIT; activity++) {
        stretch.activity = (uint8_t)activity;
        stretch.region = activity == ACTIVITY_OPENMP_IDLE ? 0 : waits->region;
        add_stretch(track, stretch, (uint64_t)((double)waits->time[activity] * asleep));
    }
    stretch = (struct recorded_stretch){.thread = thread, .region = region, .is_blocked = true};
    if (end > track->covered + in_mpi)
        add_stretch(track, stretch, end - in_mpi - track->covered);
    stretch.activity = ACTIVITY_MPI;
    if (end > track->covered)
        add_stretch(track, stretch, end - track->covered);
}

static uint64_t take_sleep_in_mpi(struct sampled_thread *thread, const struct sample *sample)
{
    const struct track *track = track_of(thread);
    uint64_t passed = sample->elapsed - track->covered;
    uint64_t in_calls = (uint64_t)(mpi_take_share(thread) * (double)passed);
    uint64_t running = sample->activity == ACTIVITY_MPI ? passed - track->blocked : 0;
    return in_calls > running ? in_calls - running : 0;
}

static void open_track(struct track *track, const struct sample *sample)
{
    uint64_t age = sample->running + sample->blocked;
    track->covered = age < sample->elapsed ? sample->elapsed - age : 1;
    uint32_t live = __atomic_add_fetch(&state.live_tracks, 1, __ATOMIC_RELAXED);
    if (live > state.most_tracks)
        state.most_tracks = live;
}

void timeline_note_sample(struct sampled_thread *thread, const struct sample *sample)
{
    struct track *track = track_of(thread);
    if (!track->covered)
        open_track(track, sample);
    if (sample->elapsed <= track->covered)
        return;
    track->blocked += sample->blocked;
    if (track->blocked > sample->elapsed - track->covered)
        track->blocked = sample->elapsed - track->covered;

    bool is_kept = stretches_want(&stretches, track->covered, sample->elapsed);
    /* The next sample then stands for this one's time too. */
    if (is_kept && !take_flag(&state.is_locked, 0))
        return;
    struct recent_waits waits = openmp_take_waits(thread, sample);
    uint64_t in_mpi = take_sleep_in_mpi(thread, sample);
    if (is_kept) {
        add_blocked(track, thread->status.id, sample->region, &waits, in_mpi);
        struct recorded_stretch running = {.thread = thread->status.id,
                                           .stack = sample->stack,
                                           .region = sample->region,
                                           .activity = (uint8_t)sample->activity};
        if (sample->elapsed > track->covered)
            add_stretch(track, running, sample->elapsed - track->covered);
        drop_flag(&state.is_locked);
    }
    *track = (struct track){.covered = sample->elapsed};
}

/* No sample will come to tell of a thread's last sleep. */
static void close_track(struct sampled_thread *thread, uint64_t now)
{
    struct track *track = track_of(thread);
    if (!track->covered || now <= track->covered)
        return;
    track->covered = most(track->covered, now - least(now, thread->unsampled_sleep));
    enum activity activity = thread->status.activity;
    struct recorded_stretch stretch = {
        .thread = thread->status.id,
        .activity = activity == ACTIVITY_OPENMP_WAIT ? ACTIVITY_OPENMP_IDLE : (uint8_t)activity,
        .is_blocked = true};
    add_stretch(track, stretch, now - track->covered);
}

void timeline_end_thread(struct sampled_thread *thread)
{
    if (!track_of(thread)->covered)
        return;
    if (take_flag(&state.is_locked, 10 * MILLISECOND)) {
        close_track(thread, sampler_elapsed());
        drop_flag(&state.is_locked);
    }
    track_of(thread)->covered = 0;
    __atomic_sub_fetch(&state.live_tracks, 1, __ATOMIC_RELAXED);
}

void timeline_flush(const struct flush *flush)
{
    static bool owes_all;
    owes_all |= flush->from_start;
    if (!take_flag(&state.is_locked, flush->is_last ? 100 * MILLISECOND : 0))
        return;
    for (struct sampled_thread *each = NULL; flush->is_last && (each = next_thread(each));)
        close_track(each, sampler_elapsed());
    stretches_put(&stretches, owes_all, flush->out);
    owes_all = false;
    drop_flag(&state.is_locked);
}

void timeline_forget(void)
{
    state = (__typeof__(state)){0};
    stretches_clear(&stretches);
}
