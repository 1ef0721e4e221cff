#include "analysis/scaling/scaling.h"

#include <math.h>

#include "analysis/comparison/matching.h"
#include "analysis/scaling/likeness.h"
#include "analysis/view/own_frames.h"
#include "support/array.h"
#include "support/json.h"
#include "support/units.h"

/* Work that falls by less than this part of what more ranks should save is repeated by each. */
static const double repeated_gain = 0.25;
/* Of the last run's time. */
static const double notable_share = 0.05;

static struct scaled_time scale_time(const struct scaling *scaling, const struct scaled_run *run,
                                     double first, double elapsed)
{
    double growth = (double)worker_count(&run->parts) / worker_count(&scaling->runs->parts);
    double speedup = first > 0 && elapsed > 0 ? first / elapsed : NAN;
    return (struct scaled_time){elapsed, scaling->is_weak ? speedup * growth : speedup,
                                elapsed - first * run->ideal};
}

/* The part of the loss in the work itself that is serial code's. In strong scaling that is work
 * which every rank repeats. In weak scaling it is negative for serial code that does not grow, and
 * makes up for the workers that it leaves idle. */
static double serial_work(const struct scaling *scaling, const struct scaled_run *run)
{
    const struct scaled_run *first = scaling->runs;
    double by_threads = (double)first->parts.threads / run->parts.threads, sum = 0;
    bool has_more_ranks = run->parts.ranks > first->parts.ranks;
    for (uint32_t id = 0; id < run->view->profile->function_count; id++) {
        const struct function_times *now = &run->parts.functions[id];
        double before =
            run->in_first[id] == NO_ID ? 0 : first->parts.functions[run->in_first[id]].work;
        double unshared = before * by_threads, perfect = before * run->ideal;
        if (scaling->is_weak)
            sum += now->serial > 0 ? (now->work - perfect) * now->serial / now->work : 0;
        else if (has_more_ranks && unshared - now->work < repeated_gain * (unshared - perfect))
            sum += MIN(now->work, unshared) - perfect;
    }
    return sum;
}

static uint32_t *match_runs(const struct scaled_run *run, const struct scaled_run *other)
{
    if (run != other)
        return match_functions(view_whole(run->view), view_whole(other->view));
    uint32_t *themselves = id_array_create(run->view->profile->function_count);
    for (uint32_t id = 0; id < run->view->profile->function_count; id++)
        themselves[id] = id;
    return themselves;
}

static void scale_run(const struct scaling *scaling, struct scaled_run *run)
{
    const struct run_parts *first = &scaling->runs->parts;
    double shrinkage = (double)worker_count(first) / worker_count(&run->parts);
    run->in_first = match_runs(run, scaling->runs);
    run->ideal = scaling->is_weak ? 1 : shrinkage;
    run->time = scale_time(scaling, run, first->elapsed, run->parts.elapsed);
    run->efficiency = run->time.speedup * shrinkage;
    for (enum loss_cause cause = 0; cause < LOSS_CAUSE_COUNT; cause++)
        run->losses[cause] = run->parts.parts[cause] - first->parts[cause] * run->ideal;
    double moved = serial_work(scaling, run);
    run->losses[LOSS_SERIAL] += moved;
    run->losses[LOSS_SLOWER] -= moved;
}

static int compare_losses(const void *left_pointer, const void *right_pointer, void *last)
{
    const struct scaled_function *left = left_pointer, *right = right_pointer;
    double left_loss = left->times[*(uint32_t *)last].loss;
    double right_loss = right->times[*(uint32_t *)last].loss;
    return compare_values(right_loss, left_loss) ?: compare_values(left->function, right->function);
}

static void scale_functions(struct scaling *scaling)
{
    const struct scaled_run *last = scaling_last(scaling);
    uint32_t count = last->view->profile->function_count, runs = scaling->run_count;
    g_autofree double *elapsed = g_new0(double, (size_t)count *runs + 1);
    for (uint32_t index = 0; index < runs; index++) {
        const struct scaled_run *run = &scaling->runs[index];
        g_autofree uint32_t *matched = index > 0 ? match_runs(last, run) : NULL;
        for (uint32_t id = 0; id < count; id++) {
            uint32_t partner = (matched ?: last->in_first)[id];
            elapsed[(size_t)id * runs + index] =
                partner == NO_ID ? 0 : run->parts.functions[partner].elapsed;
        }
    }
    const struct profile *profile = last->view->profile;
    double unplaced = 0;
    for (uint32_t id = 0; id < count; id++) {
        const double *own = &elapsed[(size_t)id * runs];
        if (own[0] == 0 && own[runs - 1] == 0)
            continue;
        if (profile->functions[id].flags & FUNCTION_MARKER && id != outside_own_function(profile)) {
            unplaced += scale_time(scaling, last, own[0], own[runs - 1]).loss;
            continue;
        }
        struct scaled_function function = {id, g_new(struct scaled_time, runs)};
        for (uint32_t index = 0; index < runs; index++)
            function.times[index] = scale_time(scaling, &scaling->runs[index], own[0], own[index]);
        array_append(scaling->functions, scaling->function_count, function);
    }
    g_qsort_with_data(scaling->functions, (int)scaling->function_count, sizeof *scaling->functions,
                      compare_losses, &(uint32_t){runs - 1});
    if (fabs(unplaced) > notable_share * last->time.elapsed) {
        g_ptr_array_add(scaling->warnings,
                        g_strdup_printf("The functions leave out a %s of %s in time that has no "
                                        "stack. See: sonde report --metric wall",
                                        unplaced > 0 ? "loss" : "gain",
                                        format_seconds(fabs(unplaced)).text));
    }
}

static int compare_workers(const void *left, const void *right, void *unused)
{
    (void)unused;
    return compare_values(worker_count(&((const struct scaled_run *)left)->parts),
                          worker_count(&((const struct scaled_run *)right)->parts));
}

struct scaling *scaling_create(const struct view *const *views, uint32_t count, bool is_weak)
{
    struct scaling *scaling = g_new(struct scaling, 1);
    *scaling = (struct scaling){
        .is_weak = is_weak, .runs = g_new(struct scaled_run, count), .run_count = count};
    for (uint32_t index = 0; index < count; index++)
        scaling->runs[index] =
            (struct scaled_run){.view = views[index], .parts = divide_run(views[index])};
    /* This sort keeps equals in their order. */
    g_qsort_with_data(scaling->runs, (int)count, sizeof *scaling->runs, compare_workers, NULL);
    for (uint32_t index = 0; index < count; index++)
        scale_run(scaling, &scaling->runs[index]);
    scaling->warnings = likeness_warnings(scaling);
    scale_functions(scaling);
    return scaling;
}

void scaling_destroy(struct scaling *scaling)
{
    for (uint32_t index = 0; index < scaling->run_count; index++) {
        g_free(scaling->runs[index].parts.functions);
        g_free(scaling->runs[index].in_first);
    }
    for (uint32_t index = 0; index < scaling->function_count; index++)
        g_free(scaling->functions[index].times);
    g_free(scaling->runs);
    g_free(scaling->functions);
    g_ptr_array_unref(scaling->warnings);
    g_free(scaling);
}

static const char *loss_cause_key(enum loss_cause cause)
{
    static const char *const keys[LOSS_CAUSE_COUNT] = {[LOSS_SERIAL] = "serial",
                                                       [LOSS_SLOWER] = "slower",
                                                       [LOSS_IMBALANCE] = "imbalance",
                                                       [LOSS_MPI] = "mpi",
                                                       [LOSS_OPENMP] = "openmp"};
    return keys[cause];
}

json_t *scaling_runs_json(const struct scaling *scaling)
{
    json_t *runs = json_array();
    for (const struct scaled_run *run = scaling->runs; run <= scaling_last(scaling); run++) {
        json_t *causes = json_object();
        for (enum loss_cause cause = 0; cause < LOSS_CAUSE_COUNT; cause++)
            json_object_set_new(causes, loss_cause_key(cause), json_number(run->losses[cause]));
        json_array_append_new(
            runs,
            json_pack("{so so so so so so so so}", "profile",
                      json_text(run->view->profile->paths[0]), "ranks",
                      json_count(run->parts.ranks), "threads", json_count(run->parts.threads),
                      "elapsed", json_number(run->time.elapsed), "speedup",
                      json_number(run->time.speedup), "efficiency", json_number(run->efficiency),
                      "loss", json_number(run->time.loss), "loss_by_cause", causes));
    }
    return runs;
}

json_t *scaled_function_json(const struct scaling *scaling, const struct scaled_function *function,
                             size_t field)
{
    json_t *values = json_array();
    for (uint32_t index = 0; index < scaling->run_count; index++)
        json_array_append_new(values,
                              json_number(G_STRUCT_MEMBER(double, &function->times[index], field)));
    return values;
}
