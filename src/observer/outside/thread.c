#include "observer/outside/thread.h"

#include <unistd.h>

#include "recording/sample_period.h"

enum {
    /* One process takes all samples, and the thread that shares its processor pays for them. */
    MOST_SAMPLES_A_SECOND = 2000
};

/* A ring should last that long, as the reader may lack a processor. */
static const uint64_t longest_absence = 32 * MILLISECOND;
/* The scheduler's statistics are at most this old. */
static const int64_t longest_tick = 10 * MILLISECOND;

struct sample {
    uint64_t time, weight;
    uint32_t stack;
    bool is_in_kernel;
};

/* Of the time between two settlements. */
struct interval {
    uint64_t start, end;
    uint64_t lateness; /* For how long after its end the thread may have run in another image. */
    uint64_t cpu, waited, blocked;
};

struct outside_thread *outside_thread_create(int tid, bool is_new, void *owner)
{
    struct outside_thread *thread = g_new(struct outside_thread, 1);
    *thread = (struct outside_thread){.tid = tid,
                                      .clock.ring.owner = owner,
                                      .status.is_runnable = true,
                                      .samples = g_array_new(false, false, sizeof(struct sample))};
    if (!is_new) {
        proc_read_schedule(tid, tid, &thread->schedule);
        proc_read_status(tid, &thread->status);
    }
    return thread;
}

void outside_thread_destroy(struct outside_thread *thread)
{
    ring_close(&thread->clock.ring);
    g_array_unref(thread->samples);
    g_free(thread);
}

static uint64_t mean_period(const struct outside_thread *thread, const struct outside_run *run,
                            uint64_t process_time)
{
    static long processors;
    if (run->settings.rate)
        return SECOND / run->settings.rate;
    processors = processors ?: sysconf(_SC_NPROCESSORS_ONLN);
    uint64_t running = MIN(run->rings.open->len, (uint64_t)processors);
    uint64_t shortest = MAX(running * SECOND / MOST_SAMPLES_A_SECOND,
                            longest_absence / ring_capacity(&thread->clock.ring, &run->rings));
    return MAX(shortest, falling_period(thread->cpu, process_time));
}

int outside_thread_listen(struct outside_thread *thread, struct outside_run *run,
                          uint64_t process_time, enum thread_age age)
{
    struct ring_request request = {.tid = thread->tid,
                                   .period = mean_period(thread, run, process_time),
                                   .waits_for_exec = age == THREAD_BEFORE_EXEC,
                                   .may_evict = thread->status.is_runnable || thread->is_unseen ||
                                                age != THREAD_OLD};
    int cause = ring_clock_start(&thread->clock, &run->rings, request, age == THREAD_NEW);
    thread->clock.ring.is_idle = !request.may_evict;
    struct proc_schedule schedule;
    if (proc_read_schedule(thread->tid, thread->tid, &schedule))
        thread->unsampled = schedule.running - MIN(schedule.running, thread->schedule.running);
    return cause;
}

void outside_thread_join(struct outside_thread *thread, struct outside_image *image, uint64_t start)
{
    char name[PROC_LINE_SIZE];
    proc_thread_line(thread->tid, thread->tid, "comm", name);
    thread->id = image->thread_count++;
    thread->start = thread->settled = thread->covered = MAX(start, image->start);
    thread->cpu = thread->off_cpu = 0;
    outside_image_name_thread(image, thread->id, thread->tid, g_strchomp(name), thread->start);
}

void outside_thread_sample(struct outside_thread *thread, struct outside_image *image,
                           const struct perf_record *record)
{
    struct sample sample = {.time = run_time_at(image->run, record->time),
                            .weight = thread->clock.weight,
                            .is_in_kernel = perf_record_is_in_kernel(record)};
    /* In an exec or an exit, the thread has no stack. */
    if (!sample.is_in_kernel || record->sample.stack.size > 0)
        sample.stack = address_space_sample(image->space, record);
    g_array_append_val(thread->samples, sample);
}

struct probe {
    const struct outside_thread *thread;
    struct address_space *space;
};

static void find_place(void *context, const struct unwind_registers *registers,
                       struct row_place *place)
{
    const struct probe *probe = context;
    place->thread = probe->thread->id;
    place->stack = address_space_walk(probe->space, registers, probe->thread->tid);
}

void outside_thread_probe(struct outside_thread *thread, struct outside_image *image)
{
    enum probe_result result =
        probes_look(image->probes, thread->tid, find_place, &(struct probe){thread, image->space});
    thread->has_slept |= result == PROBE_BLOCKED;
    if (result == PROBE_DENIED)
        outside_image_note(image, false, PROBES_DENIED_NOTE);
}

static uint64_t sampled_time(const struct outside_thread *thread)
{
    uint64_t time = 0;
    for (unsigned index = 0; index < thread->samples->len; index++)
        time += g_array_index(thread->samples, struct sample, index).weight;
    return time;
}

/* Sets the CPU time, and divides the rest. Returns whether the thread is still there. */
static bool measure(struct outside_thread *thread, const struct outside_image *image,
                    uint64_t counted, struct interval *interval)
{
    struct proc_schedule schedule, *before = &thread->schedule;
    if (!proc_read_schedule(image->identity.pid, thread->tid, &schedule))
        schedule =
            (struct proc_schedule){before->running + thread->unsampled + counted, before->queued};
    uint64_t life = interval->end - thread->start;
    uint64_t running = schedule.running - MIN(schedule.running, before->running);
    uint64_t in_image = MAX(running - MIN(running, interval->lateness), sampled_time(thread));
    interval->cpu = MIN(MIN(running, in_image), life - thread->cpu);
    before->running += interval->cpu;
    thread->cpu += interval->cpu;
    uint64_t off_cpu = life - MIN(life, thread->cpu + thread->off_cpu);
    thread->off_cpu += off_cpu;

    struct proc_status status;
    bool is_there = proc_read_status(thread->tid, &status);
    if (is_there && !thread->has_ended) {
        thread->has_slept = status.sleeps != thread->status.sleeps || !status.is_runnable ||
                            !thread->status.is_runnable;
        thread->status = status;
    }
    uint64_t queued = schedule.queued - MIN(schedule.queued, before->queued);
    before->queued = schedule.queued;
    interval->waited = thread->has_slept ? MIN(queued, off_cpu) : off_cpu;
    interval->blocked = off_cpu - interval->waited;
    return is_there;
}

static void add_marker(const struct outside_thread *thread, struct outside_image *image,
                       enum marker marker, enum sample_kind kind, struct row_amount amount,
                       const struct interval *interval)
{
    struct row_place place = {.thread = thread->id,
                              .stack = address_space_marker(image->space, NO_STACK, marker),
                              .kind = kind};
    bool has_slices = !is_thread_total(kind);
    outside_image_add(image, place, amount, has_slices ? interval->start : 0,
                      has_slices ? interval->end : 0);
}

/* Points also pass in silence while a hypervisor has taken the processor. */
static uint64_t kernel_points(struct outside_thread *thread, const struct clock_reading *reading,
                              const struct interval *interval)
{
    int64_t ahead = thread->ahead + (int64_t)(reading->time - interval->cpu);
    thread->ahead = CLAMP(ahead, -longest_tick, longest_tick);
    uint64_t stolen = (uint64_t)MAX(ahead - thread->ahead, 0);
    uint64_t points = reading->weight ? (stolen + reading->weight / 2) / reading->weight : 0;
    return reading->silent_points - MIN(reading->silent_points, points);
}

static void enter_totals(struct outside_thread *thread, struct outside_image *image,
                         const struct clock_reading *reading, const struct interval *interval)
{
    bool has_ring = ring_is_open(&thread->clock.ring);
    uint64_t unseen = thread->unsampled + reading->lost_points * reading->weight;
    unseen = has_ring ? MIN(unseen, interval->cpu) : interval->cpu;
    thread->unsampled -= MIN(thread->unsampled, interval->cpu);
    uint64_t seen = interval->cpu - unseen;
    uint64_t points =
        image->run->rings.excludes_kernel ? kernel_points(thread, reading, interval) : 0;
    /* Without a sample, nothing tells a wait for a processor from the end of a sleep. */
    uint64_t unplaced = thread->samples->len == 0 ? interval->waited : 0;
    const struct {
        enum marker marker;
        enum sample_kind kind;
        struct row_amount amount;
    } rows[] = {
        {MARKER_UNATTRIBUTED, SAMPLE_RUNNING, {.value = unseen}},
        {MARKER_UNATTRIBUTED, SAMPLE_CPU_TOTAL, {.value = seen}},
        {MARKER_UNATTRIBUTED,
         SAMPLE_SQUARES,
         {.value = seen / MICROSECOND * (reading->weight / MICROSECOND)}},
        {MARKER_KERNEL, SAMPLE_KERNEL_POINT, {points, points * reading->weight, 0}},
        {MARKER_BLOCKED, SAMPLE_BLOCKED, {.value = interval->blocked + unplaced}},
        {MARKER_BLOCKED, SAMPLE_QUEUED, {.value = unplaced}},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(rows); index++)
        add_marker(thread, image, rows[index].marker, rows[index].kind, rows[index].amount,
                   interval);
    image->cpu += interval->cpu;
    image->lost_samples += reading->lost_points;
}

static void enter_samples(const struct outside_thread *thread, struct outside_image *image,
                          const struct interval *interval)
{
    uint64_t waited = interval->waited;
    for (unsigned index = 0; index < thread->samples->len; index++) {
        const struct sample *sample = &g_array_index(thread->samples, struct sample, index);
        struct row_amount amount = {1, sample->weight, waited / (thread->samples->len - index)};
        struct row_amount point = {1, sample->weight, sample->stack ? 0 : amount.waited};
        struct row_place place = {.thread = thread->id, .stack = sample->stack};
        waited -= amount.waited;
        /* Such a sample is a point in the kernel, and a tick that says where. */
        if (sample->is_in_kernel)
            add_marker(thread, image, MARKER_KERNEL, SAMPLE_KERNEL_POINT, point,
                       &(struct interval){.start = sample->time, .end = sample->time});
        place.kind = sample->is_in_kernel ? SAMPLE_KERNEL_TICK : SAMPLE_POINT;
        outside_image_add(image, place, amount, sample->time, sample->time);
    }
}

/* NO_STACK is for a sleep. */
static void add_stretch(struct outside_thread *thread, struct outside_image *image, uint32_t stack,
                        uint64_t end)
{
    if (end <= thread->covered)
        return;
    struct recorded_stretch stretch = {.start = thread->covered - image->start,
                                       .end = end - image->start,
                                       .thread = thread->id,
                                       .stack = stack,
                                       .is_blocked = stack == NO_STACK};
    stretches_add(image->timeline, stretch, MAX(image->most_threads, 1));
    thread->covered = end;
}

/* What the time from `from` to `to` has beyond `weight`. */
static uint64_t room_between(uint64_t from, uint64_t to, uint64_t weight)
{
    return to - MIN(to, from + weight);
}

/* The blocked time goes where the samples leave room for it. */
static void enter_timeline(struct outside_thread *thread, struct outside_image *image,
                           const struct interval *interval)
{
    const struct sample *first = (const struct sample *)thread->samples->data;
    uint64_t room = 0, previous = thread->covered;
    for (unsigned index = 0; index < thread->samples->len; previous = first[index++].time)
        room += room_between(previous, first[index].time, first[index].weight);
    room += room_between(previous, interval->end, 0);
    double asleep = MIN((double)interval->blocked / (double)MAX(room, 1), 1);
    for (unsigned index = 0; index < thread->samples->len; index++) {
        const struct sample *sample = &first[index];
        double sleep = asleep * (double)room_between(thread->covered, sample->time, sample->weight);
        add_stretch(thread, image, NO_STACK, thread->covered + (uint64_t)sleep);
        add_stretch(thread, image,
                    sample->stack ?: address_space_marker(image->space, NO_STACK, MARKER_KERNEL),
                    sample->time);
    }
    double sleep = asleep * (double)room_between(thread->covered, interval->end, 0);
    add_stretch(thread, image, NO_STACK, thread->covered + (uint64_t)sleep);
}

bool outside_thread_settle(struct outside_thread *thread, struct outside_image *image, uint64_t end)
{
    uint64_t now = run_time(image->run);
    struct interval interval = {.start = thread->settled,
                                .end = MAX(MIN(end, now), thread->settled)};
    interval.lateness = thread->has_ended ? 0 : now - MIN(now, interval.end);
    struct clock_reading reading = ring_clock_read(
        &thread->clock, thread->has_ended ? 0 : mean_period(thread, image->run, image->cpu));
    bool is_there = measure(thread, image, reading.time, &interval);
    enter_totals(thread, image, &reading, &interval);
    enter_samples(thread, image, &interval);
    enter_timeline(thread, image, &interval);
    g_array_set_size(thread->samples, 0);
    thread->settled = interval.end;
    thread->clock.ring.is_idle = interval.cpu == 0 && reading.time == 0;
    thread->is_unseen = interval.cpu > 0 && !ring_is_open(&thread->clock.ring);
    return is_there;
}
