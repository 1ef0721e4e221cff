/* Threads that queue for a mutex or a read-write lock. */
#include "analysis/advice/advisor.h"
#include "analysis/locks/locks.h"
#include "analysis/view/layers.h"
#include "analysis/view/thread_times.h"
#include "support/prefixes.h"

enum {
    LEAST_WAIT = 100 * 1000 * 1000
};

static const double least_share = 0.1;

static bool is_notable(uint64_t wait, uint64_t thread_time)
{
    return wait >= LEAST_WAIT && (double)wait >= least_share * (double)thread_time;
}

static void report(struct advisor *advisor, struct finding finding, uint64_t wait,
                   uint64_t thread_time)
{
    finding.kind = "lock-contention";
    finding.title = g_strdup("Threads queue for a lock");
    finding.cost.amount = wait;
    finding.thread_time = thread_time;
    add_finding(advisor, finding);
}

static bool have_one_holder(const struct profile *profile, const struct contention *left,
                            const struct contention *right)
{
    return right->holder != NO_ID && left->lock == right->lock &&
           profile->locations[left->holder].function == profile->locations[right->holder].function;
}

static void blame_holders(struct advisor *advisor, const struct lock_analysis *locks)
{
    enum {
        MOST_ROWS = 100
    };
    const struct profile *profile = advisor->profile;
    for (uint32_t index = 0; index < MIN(locks->row_count, MOST_ROWS); index++) {
        const struct contention *row = &locks->rows[index];
        uint64_t wait = 0;
        bool is_first = row->holder != NO_ID;
        for (uint32_t other = 0; is_first && other < locks->row_count; other++) {
            bool is_alike = have_one_holder(profile, row, &locks->rows[other]);
            is_first = !is_alike || other >= index;
            wait += is_alike ? locks->rows[other].wait : 0;
        }
        if (!is_first || !is_notable(wait, locks->thread_time))
            continue;
        struct finding finding = finding_at(advisor, row->holder);
        finding.evidence = g_strdup_printf(
            "While %s holds %s, other threads wait for %s, which is %s of their time.",
            profile->functions[profile->locations[row->holder].function].name,
            *row->lock == '[' ? "a lock" : row->lock, format_nanoseconds(wait).text,
            format_share((double)wait / (double)locks->thread_time).text);
        finding.remedy = g_strdup("Move work out of the locked part, give unrelated data different "
                                  "locks, or let each thread "
                                  "work on its own copy. sonde locks shows who waits.");
        report(advisor, finding, wait, locks->thread_time);
    }
}

/* The frame that waits for a lock, on behalf of code that is not a parallel runtime; or NO_ID. */
static uint32_t locking_frame(const struct view *view, uint32_t frame)
{
    static const char *const takers[] = {"pthread_mutex_", "pthread_rwlock_", "lll_lock_wait",
                                         NULL};
    bool locks = false;
    for (; frame != NO_ID; frame = view->frames[frame].parent) {
        const char *name = view->profile->functions[view->frames[frame].function].name;
        enum layer layer = location_layer(view->profile, view->frames[frame].location);
        if (layer != LAYER_RUNTIME)
            return locks && layer < LAYER_RUNTIME ? frame : NO_ID;
        /* Only the outermost counts: the C library's own locks, as in malloc, are not recorded. */
        if (!view_frame_is_inlined(view, frame))
            locks = has_any_prefix(name + strspn(name, "_"), takers);
    }
    return NO_ID;
}

static void suggest_recording(struct advisor *advisor)
{
    const struct view *view = advisor->view;
    struct time_metrics metrics;
    if (!find_time_metrics(view, &metrics))
        return;
    g_autofree uint64_t *waits = g_new0(uint64_t, view->frame_count + 1);
    g_autofree uint64_t *walls = g_new0(uint64_t, advisor->profile->thread_count + 1);
    g_autofree bool *has_waited = g_new0(bool, advisor->profile->thread_count + 1);
    uint64_t wait = 0, thread_time = 0;
    uint32_t worst = NO_ID;
    for (size_t row = 0; row < view->costs->count; row++) {
        struct thread_times times = row_times(view, metrics, row);
        walls[view->costs->threads[row]] += wall_time(times);
        uint32_t frame = times.blocked > 0 ? locking_frame(view, view_row_frame(view, row)) : NO_ID;
        if (frame == NO_ID)
            continue;
        has_waited[view->costs->threads[row]] = true;
        wait += times.blocked;
        waits[frame] += times.blocked;
        worst = worst == NO_ID || waits[frame] > waits[worst] ? frame : worst;
    }
    for (uint32_t thread = 0; thread < advisor->profile->thread_count; thread++)
        thread_time += has_waited[thread] ? walls[thread] : 0;
    if (!is_notable(wait, thread_time))
        return;
    struct finding finding = finding_at_frame(advisor, worst);
    finding.evidence = g_strdup_printf(
        "Threads wait for locks for %s, which is %s of their time. They wait longest here.",
        format_nanoseconds(wait).text, format_share((double)wait / (double)thread_time).text);
    finding.remedy = g_strdup(
        "See which lock it is and who holds it: run sonde record --locks, and then sonde locks.");
    report(advisor, finding, wait, thread_time);
}

void advise_on_mutex_contention(struct advisor *advisor)
{
    OWNED(lock_analysis) *locks = locks_analyse(advisor->view);
    if (locks)
        blame_holders(advisor, locks);
    else
        suggest_recording(advisor);
}
