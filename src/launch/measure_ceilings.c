#include "launch/measure_ceilings.h"

#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/utsname.h>

#include "base/clock.h"
#include "launch/arch/peak_loops.h"
#include "launch/machine_caches.h"
#include "support/array.h"
#include "support/error.h"

enum {
    /* Anything else on the machine only slows a trial, so the best of several counts. */
    TRIALS = 4,
    TRIAL_NANOSECONDS = 9000000,
    ROUNDS_AT_ONCE = 20000,
    BYTES_AT_ONCE = 4 << 20,
    MOST_MEMORY = 768 << 20, /* For each thread. */
    IDLE_FRACTION = 10,      /* A thread with less of the busiest one's instructions is idle. */
};

struct worker {
    struct team *team;
    GThread *thread;
    unsigned processor;
    struct machine_caches caches;
    size_t sizes[LEVEL_COUNT]; /* Of data that fits in a level, and not in the one before. */
    char *data;
    size_t offset; /* Where the last trial stopped. */
    struct peaks trials[TRIALS];
};

struct team {
    struct peak_loops loops;
    struct worker *workers;
    uint32_t count;
    pthread_barrier_t barrier;
};

/* Rates are by processor time, as the times of a sampled profile are. */
struct stopwatch {
    uint64_t deadline, start;
};

static struct stopwatch start_together(struct team *team)
{
    pthread_barrier_wait(&team->barrier);
    return (struct stopwatch){read_clock(CLOCK_MONOTONIC) + TRIAL_NANOSECONDS,
                              read_clock(CLOCK_THREAD_CPUTIME_ID)};
}

static double rate_since(struct stopwatch watch, double amount)
{
    return 1e9 * amount / (double)MAX(read_clock(CLOCK_THREAD_CPUTIME_ID) - watch.start, 1);
}

static double time_arithmetic(struct team *team, arithmetic_loop *loop, unsigned lanes)
{
    double rounds = 0;
    struct stopwatch watch = start_together(team);
    do {
        loop(ROUNDS_AT_ONCE);
        rounds += ROUNDS_AT_ONCE;
    } while (read_clock(CLOCK_MONOTONIC) < watch.deadline);
    return rate_since(watch, rounds * OPERATIONS_PER_ROUND * lanes);
}

/* Goes on through `size` bytes, round and round, for about BYTES_AT_ONCE. Returns the traffic. */
static double stream(struct worker *worker, size_t size, enum traffic_mix mix)
{
    static const unsigned crossings[MIX_COUNT] = {1, 4, 2};
    const struct peak_loops *loops = &worker->team->loops;
    stream_loop *loop = (stream_loop *[]){loops->read, loops->triad, loops->update}[mix];
    size_t arrays = mix == MIX_TRIAD ? 3 : 1;
    size_t piece = MIN(size, BYTES_AT_ONCE) / arrays / STREAM_ALIGNMENT * STREAM_ALIGNMENT;
    double traffic = 0;
    for (size_t done = 0; done < BYTES_AT_ONCE / 2; done += arrays * piece) {
        worker->offset = worker->offset + arrays * piece > size ? 0 : worker->offset;
        char *first = worker->data + worker->offset;
        loop(first, first + piece, first + (arrays - 1) * piece, piece);
        worker->offset += arrays * piece;
        traffic += (double)(crossings[mix] * piece);
    }
    return traffic;
}

static double time_traffic(struct worker *worker, enum data_level level, enum traffic_mix mix)
{
    size_t size = worker->sizes[level];
    /* Until the caches hold what this loop leaves in them, dirty or clean. */
    size_t warming = level == LEVEL_MEMORY ? size / 6 : 2 * size;
    for (size_t done = 0; size > 0 && done < warming; done += BYTES_AT_ONCE)
        stream(worker, size, mix);
    double traffic = 0;
    struct stopwatch watch = start_together(worker->team);
    while (size > 0 && (traffic == 0 || read_clock(CLOCK_MONOTONIC) < watch.deadline))
        traffic += stream(worker, size, mix);
    return rate_since(watch, traffic);
}

static void *run_trials(void *argument)
{
    struct worker *worker = argument;
    struct team *team = worker->team;
    cpu_set_t own = {0};
    CPU_SET(worker->processor, &own);
    sched_setaffinity(0, sizeof own, &own);
    /* The thread that first writes a page gets it in its own memory. */
    memset(worker->data, 1, worker->sizes[LEVEL_MEMORY]);
    for (struct peaks *trial = worker->trials; trial < worker->trials + TRIALS; trial++) {
        trial->vector_flops =
            time_arithmetic(team, team->loops.vector, team->loops.vector_bits / 64);
        trial->scalar_flops = time_arithmetic(team, team->loops.scalar, 1);
        for (enum data_level level = 0; level < LEVEL_COUNT; level++) {
            worker->offset = 0;
            for (enum traffic_mix mix = 0; mix < MIX_COUNT; mix++)
                trial->bytes[level][mix] = time_traffic(worker, level, mix);
        }
    }
    return NULL;
}

static void choose_sizes(const struct team *team, struct worker *worker)
{
    const struct machine_caches *caches = &worker->caches;
    size_t sharers = 1, middle = caches->middle.geometry.size;
    for (const struct worker *other = team->workers; other < team->workers + team->count; other++)
        sharers +=
            other != worker && other->caches.last.first_processor == caches->last.first_processor;
    size_t last = caches->last.geometry.size / sharers;
    worker->sizes[LEVEL_L2] = (middle ?: last) / 3;
    worker->sizes[LEVEL_L3] = MIN(middle + last / 2, 6 * middle);
    worker->sizes[LEVEL_MEMORY] =
        MIN(6 * (middle + last) + 4 * BYTES_AT_ONCE, MOST_MEMORY) / BYTES_AT_ONCE * BYTES_AT_ONCE;
}

static struct peaks best_trials(const struct team *team)
{
    struct peaks best = {0};
    for (unsigned trial = 0; trial < TRIALS; trial++) {
        for (size_t figure = 0; figure < sizeof best / sizeof(double); figure++) {
            double sum = 0;
            for (uint32_t worker = 0; worker < team->count; worker++)
                sum += ((const double *)&team->workers[worker].trials[trial])[figure];
            ((double *)&best)[figure] = MAX(((double *)&best)[figure], sum);
        }
    }
    return best;
}

/* The workers must have their processors. */
static bool measure_peaks(struct team team, struct peaks *peaks, GError **error)
{
    struct worker *end = team.workers + team.count;
    size_t total = 0;
    for (struct worker *worker = team.workers; worker < end; worker++) {
        choose_sizes(&team, worker);
        total += worker->sizes[LEVEL_MEMORY];
    }
    char *data = mmap(NULL, total, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (data == MAP_FAILED)
        return fail(error, "the ceilings could not be measured: %s.\nRaise ulimit -v.",
                    g_strerror(errno));
    pthread_barrier_init(&team.barrier, NULL, team.count);
    for (struct worker *worker = team.workers; worker < end; worker++) {
        worker->team = &team;
        worker->data =
            worker == team.workers ? data : worker[-1].data + worker[-1].sizes[LEVEL_MEMORY];
        worker->thread = g_thread_new("ceilings", run_trials, worker);
    }
    for (struct worker *worker = team.workers; worker < end; worker++)
        g_thread_join(worker->thread);
    pthread_barrier_destroy(&team.barrier);
    munmap(data, total);
    *peaks = best_trials(&team);
    return true;
}

static bool overlap(const struct process *moment, const struct process *other)
{
    uint64_t middle = moment->start + moment->elapsed / 2;
    return middle >= other->start && middle <= other->start + other->elapsed;
}

static uint32_t count_busy_threads(const struct profile *profile, const char *host)
{
    g_autofree uint64_t *work = g_new0(uint64_t, profile->thread_count + 1);
    uint64_t most = 0;
    const struct costs *costs = &profile->stack_costs;
    for (size_t row = 0; row < costs->count; row++) {
        work[costs->threads[row]] += costs_value(costs, row, 0);
        most = MAX(most, work[costs->threads[row]]);
    }
    g_autofree uint32_t *busy = g_new0(uint32_t, profile->process_count);
    for (uint32_t thread = 0; thread < profile->thread_count; thread++)
        busy[profile->threads[thread].process] += work[thread] >= most / IDLE_FRACTION;
    g_autofree uint32_t *here = NULL;
    uint32_t here_count = 0, most_at_once = 0;
    for (uint32_t id = 0; id < profile->process_count; id++) {
        if (busy[id] > 0 && g_strcmp0(profile->processes[id].host, host) == 0)
            array_append(here, here_count, id);
    }
    for (uint32_t one = 0; one < here_count; one++) {
        uint32_t at_once = 0;
        for (const uint32_t *other = here; other < here + here_count; other++)
            at_once +=
                busy[*other] * overlap(&profile->processes[here[one]], &profile->processes[*other]);
        most_at_once = MAX(most_at_once, at_once);
    }
    return most_at_once;
}

/* Evenly over the cores, and on their second threads only if those are too few. */
static void place_workers(struct team *team)
{
    cpu_set_t allowed = {0};
    sched_getaffinity(0, sizeof allowed, &allowed);
    /* A rank is bound to its own share of the job's processors. */
    if ((uint32_t)CPU_COUNT(&allowed) < team->count) {
        cpu_set_t own = allowed;
        sched_setaffinity(0, sizeof allowed, memset(&allowed, 0xff, sizeof allowed));
        sched_getaffinity(0, sizeof allowed, &allowed);
        sched_setaffinity(0, sizeof own, &own);
    }
    g_autofree struct worker *all = g_new0(struct worker, CPU_COUNT(&allowed));
    uint32_t cores = 0, count = (uint32_t)CPU_COUNT(&allowed), others = count;
    for (unsigned processor = 0; processor < CPU_SETSIZE; processor++) {
        if (!CPU_ISSET(processor, &allowed))
            continue;
        struct worker worker = {.processor = processor, .caches = caches_of_processor(processor)};
        unsigned first = worker.caches.data.first_processor;
        all[first == processor || !CPU_ISSET(first, &allowed) ? cores++ : --others] = worker;
    }
    team->count = MIN(team->count, count);
    team->workers = g_new(struct worker, team->count);
    for (uint32_t index = 0; index < team->count; index++)
        team->workers[index] = all[team->count < cores ? index * cores / team->count : index];
}

bool measure_ceilings(const struct profile *profile, GError **error)
{
    struct utsname system;
    uname(&system);
    struct team team = {widest_peak_loops(), .count = count_busy_threads(profile, system.nodename)};
    if (team.count == 0)
        return fail(error,
                    "the ceilings were not measured, as the program did its work on other hosts "
                    "than %s.\nPut sonde after the launcher: srun sonde record --roofline PROGRAM",
                    system.nodename);
    place_workers(&team);
    g_autofree struct worker *workers = team.workers;
    struct ceilings ceilings = {system.nodename, team.count, team.loops.vector_bits,
                                .line_size = (uint32_t)workers->caches.last.geometry.line_size};
    if (!measure_peaks(team, &ceilings.together, error))
        return false;
    ceilings.alone = ceilings.together;
    team.count = 1;
    return (ceilings.threads == 1 || measure_peaks(team, &ceilings.alone, error)) &&
           save_ceilings(&ceilings, profile->paths[0], error);
}
