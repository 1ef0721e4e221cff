/* A line at which a main thread sleeps, or waits for a file, for much of the run. */
#include <string.h>

#include "analysis/advice/advisor.h"
#include "analysis/view/layers.h"
#include "analysis/view/own_code.h"
#include "analysis/view/thread_times.h"
#include "support/prefixes.h"

enum {
    LEAST_BLOCKED_TIME = 100 * 1000 * 1000
};

static const double least_blocked_share = 0.2;

struct wait {
    uint32_t location; /* In the user's code. */
    uint32_t callee;   /* What that calls. */
    bool is_sleep;
    uint64_t time;
};

/* Then the work is in another thread or process, and the profile shows it there. */
static bool waits_for_own_work(const char *name)
{
    static const char *const joins[] = {"wait",
                                        "__wait",
                                        "system",
                                        "do_system",
                                        "pclose",
                                        "pthread_join",
                                        "__pthread_clockjoin",
                                        "pthread_cond_",
                                        "pthread_mutex_",
                                        "pthread_rwlock_",
                                        "pthread_barrier_",
                                        "sigsuspend",
                                        NULL};
    return has_any_prefix(name, joins);
}

/* Returns false for a wait in an OpenMP or MPI library, which has rules of its own. */
static bool find_cause(const struct view *view, uint32_t frame, struct wait *wait)
{
    for (wait->callee = NO_ID; frame != NO_ID; frame = view->frames[frame].parent) {
        wait->location = view->frames[frame].location;
        if (is_own_location(view->profile, wait->location))
            return true;
        wait->callee = view->frames[frame].function;
        const char *name = view->profile->functions[wait->callee].name;
        wait->is_sleep |= strstr(name, "sleep") != NULL;
        if (location_layer(view->profile, wait->location) > LAYER_RUNTIME ||
            waits_for_own_work(name))
            break;
    }
    return false;
}

static void report(struct advisor *advisor, const struct wait *wait, uint64_t wall)
{
    const char *callee =
        wait->callee == NO_ID ? "a system call" : advisor->profile->functions[wait->callee].name;
    struct finding finding = finding_at(advisor, wait->location);
    finding.kind = "blocked";
    finding.cost.amount = wait->time;
    finding.thread_time = wall;
    finding.title = g_strdup("Much of the time is spent blocked");
    finding.evidence =
        g_strdup_printf("The program waits here in %s for %s of %s, without computing.", callee,
                        format_nanoseconds(wait->time).text, format_nanoseconds(wall).text);
    finding.remedy = g_strdup(
        wait->is_sleep ? "Wait for the event itself instead of sleeping, or sleep for less."
                       : "Read and write in fewer, larger pieces, use a faster or local "
                         "disk, or let another thread do it while this one computes.");
    add_finding(advisor, finding);
}

void advise_on_blocked_time(struct advisor *advisor)
{
    const struct view *view = advisor->view;
    const struct costs *costs = &advisor->profile->stack_costs;
    struct time_metrics metrics;
    if (!find_time_metrics(view, &metrics))
        return;
    g_autoptr(GArray) waits = g_array_new(false, false, sizeof(struct wait));
    struct id_map index = {0};
    uint64_t wall = 0;
    for (size_t row = 0; row < costs->count; row++) {
        /* Helper threads sleep all their lives, at no cost to anybody. */
        if (advisor->profile->threads[costs->threads[row]].number != 0)
            continue;
        struct thread_times times = row_times(view, metrics, row);
        wall += wall_time(times);
        struct wait wait = {0};
        if (times.blocked == 0 || !find_cause(view, view_row_frame(view, row), &wait))
            continue;
        uint32_t place = id_map_intern(&index, wait.location, waits->len);
        if (place >= waits->len)
            g_array_append_val(waits, wait);
        g_array_index(waits, struct wait, place).time += times.blocked;
    }
    id_map_deinit(&index);
    for (unsigned next = 0; next < waits->len; next++) {
        const struct wait *wait = &g_array_index(waits, struct wait, next);
        if (wait->time >= LEAST_BLOCKED_TIME &&
            (double)wait->time >= least_blocked_share * (double)wall)
            report(advisor, wait, wall);
    }
}
