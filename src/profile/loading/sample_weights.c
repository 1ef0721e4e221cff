#include "profile/loading/sample_weights.h"

#include <math.h>

#include "profile/loading/period_sums.h"

#define BRIEF_THREADS "brief threads"

enum {
    ENOUGH_SAMPLES = 6, /* For a thread to stand alone. */
    ENOUGH_FOR_A_CROWD = 10,
    /* Or a lone tick would take a thread's whole kernel time to its own place and period. */
    MOST_TICK_FACTOR = 3,
};

/* How the weights of a group of series become values. */
struct fit {
    double factors[SOURCE_COUNT];
    uint64_t measured, placed;
    bool is_in_step, is_off_total;
};

void sample_series_add(struct sample_series *series, struct series_row row)
{
    series->weights[row.source] += row.weight;
    series->samples[row.source] += row.samples;
    array_append(series->rows, series->row_count, row);
}

static double mean_weight(const struct sample_series *series, enum sample_source source)
{
    return (double)series->weights[source] / (double)MAX(series->samples[source], 1);
}

static double usual_weight(const struct sample_series *series)
{
    return series->squares > 0 && series->measured > 0 ? series->squares / (double)series->measured
                                                       : mean_weight(series, SOURCE_POINT);
}

/* How far chance can take the sum of the weights from the `amount` that they estimate. */
static double leeway(double amount, double weight)
{
    return 3.5 * sqrt(amount * weight) + 0.15 * amount;
}

/* Points say how long the kernel took, and ticks where. Ticks that disagree with the points have
 * not seen it fairly. */
static void fit_kernel_time(struct fit *fit, const struct sample_series *sum)
{
    double points = (double)sum->weights[SOURCE_KERNEL_POINT];
    double ticks = (double)sum->weights[SOURCE_KERNEL_TICK];
    double allowed = leeway(MAX(points, ticks), mean_weight(sum, SOURCE_KERNEL_TICK) +
                                                    mean_weight(sum, SOURCE_KERNEL_POINT));
    bool is_unfair = sum->kernel_in_step > sum->measured / 4 || ticks > points + allowed;
    double most = ticks < points - allowed ? ticks : MOST_TICK_FACTOR * ticks;
    double placed = is_unfair ? 0 : MIN(points, most);
    fit->factors[SOURCE_KERNEL_TICK] = placed > 0 ? placed / ticks : 0;
    fit->factors[SOURCE_KERNEL_POINT] = points > 0 ? 1 - placed / points : 0;
}

/* On a busy machine threads get their turn at a tick, and then no tick meets their beginning.
 * This is Rayleigh's test for angles that bunch, at a level of 0.3%. */
static bool start_in_step(const struct sample_series *sum)
{
    double length = hypot(sum->start_cosine, sum->start_sine);
    return length * length > 5.8 * sum->starts && length > 0.05 * sum->starts;
}

static struct fit fit_sum(const struct sample_series *sum)
{
    struct fit fit = {.factors[SOURCE_POINT] = 1, .measured = sum->measured};
    fit_kernel_time(&fit, sum);
    double seen = (double)sum->weights[SOURCE_POINT] + (double)sum->weights[SOURCE_KERNEL_POINT];
    double allowed = leeway((double)sum->measured, usual_weight(sum));
    if (seen > 0)
        fit.placed = (double)sum->measured > seen + allowed ? (uint64_t)seen : sum->measured;
    for (size_t source = 0; source < SOURCE_COUNT; source++)
        fit.factors[source] *= seen > 0 ? (double)fit.placed / seen : 0;
    fit.is_in_step = sum->in_step > sum->measured / 4 || start_in_step(sum);
    fit.is_off_total = sum->samples[SOURCE_POINT] >= ENOUGH_FOR_A_CROWD &&
                       fabs(seen - (double)sum->measured) > allowed;
    return fit;
}

static struct sample_series sum_series(const struct sample_series *group, size_t count)
{
    struct sample_series sum = {0};
    for (const struct sample_series *series = group; series < group + count; series++) {
        sum.measured += series->measured;
        sum.squares += series->squares;
        sum.start_cosine += series->start_cosine;
        sum.start_sine += series->start_sine;
        sum.starts += series->starts;
        sum.in_step += series->in_step;
        sum.kernel_in_step += series->kernel_in_step;
        for (size_t source = 0; source < SOURCE_COUNT; source++) {
            sum.weights[source] += series->weights[source];
            sum.samples[source] += series->samples[source];
        }
    }
    return sum;
}

static void add_value(struct profile *profile, const struct sample_series *series, size_t row,
                      uint64_t value)
{
    costs_add(&profile->stack_costs, row, series->metric, value);
    if (series->wider_metric != NO_ID)
        costs_add(&profile->stack_costs, row, series->wider_metric, value);
}

/* Notes in `periods` how the weights and their squares divide. */
static void give_values(struct profile *profile, const struct sample_series *series,
                        const struct fit *fit, struct portions *placed, struct period_sums *periods)
{
    struct costs *costs = &profile->stack_costs;
    for (uint32_t index = 0; index < series->row_count; index++) {
        const struct series_row *row = &series->rows[index];
        double weight = fit->factors[row->source] * (double)row->weight;
        uint64_t value = take_portion(placed, weight);
        uint32_t thread = row->row == ROW_LEFT_OUT ? NO_ID : costs->threads[row->row];
        struct period_sum *sum = period_sum_of(periods, thread);
        sum->weight += weight;
        sum->cpu_squares += weight * weight / (double)MAX(row->samples, 1);
        if (thread == NO_ID)
            continue;
        if (fit->factors[row->source] == 0)
            costs->tallies[row->row] = 0;
        struct process *process = &profile->processes[profile->threads[thread].process];
        process->samples += costs->tallies[row->row];
        process->complete_stacks += row->is_complete ? costs->tallies[row->row] : 0;
        /* Without CPU time beside it, a row's queueing looks like blocked time. */
        if (value == 0 && series->wider_metric != NO_ID)
            profile->threads[thread].queued_after_sleeps +=
                costs_value(costs, row->row, series->wider_metric);
        add_value(profile, series, row->row, value);
        if (row->source != SOURCE_POINT)
            costs_add(costs, row->row, KERNEL_COLUMN, value);
    }
}

/* What no sample placed, and the errors, divide among the periods as the samples do. */
static void give_rest(struct profile *profile, const struct sample_series *series,
                      struct period_sums *periods, uint64_t rest, double squares)
{
    struct period_sum all = {0};
    for (uint32_t index = 0; index < periods->count; index++) {
        all.weight += periods->sums[index].weight;
        all.cpu_squares += periods->sums[index].cpu_squares;
    }
    if (all.weight == 0) {
        struct period_sum *only = period_sum_of(periods, series->thread);
        all.weight = all.cpu_squares = only->weight = only->cpu_squares = 1;
    }
    struct portions portions = {.total = rest};
    for (const struct period_sum *sum = periods->sums; sum < periods->sums + periods->count;
         sum++) {
        uint64_t value = take_portion(&portions, sum->weight / all.weight * (double)rest);
        if (sum->thread == NO_ID)
            continue;
        if (value > 0) {
            uint32_t marker = profile_intern_address(profile, MARKER_MODULE, MARKER_UNATTRIBUTED);
            uint32_t node = profile_intern_node(profile, NO_ID, marker);
            add_value(profile, series, costs_add_row(&profile->stack_costs, node, sum->thread, 0),
                      value);
        }
        double own_squares = sum->cpu_squares / all.cpu_squares * squares;
        profile_add_weight_squares(profile, sum->thread, series->metric, own_squares);
        profile_add_weight_squares(profile, sum->thread, series->wider_metric, own_squares);
    }
}

static void explain_wide_errors(struct profile *profile, bool had_timers_alone)
{
    if (had_timers_alone)
        profile_add_note(profile, true,
                         "The program keeps step with the scheduler's tick, so timers saw only "
                         "some moments of each round, and ± is wide. Allow perf events "
                         "(kernel.perf_event_paranoid 2 or less), or count with --exact.");
    else
        profile_add_note(profile, true,
                         "The samples of some threads do not add up to their measured time, so ± "
                         "is wide. Record again with a lower --rate, or count with --exact.");
}

static void finish_group(struct profile *profile, struct sample_series *group, size_t count)
{
    struct sample_series sum = sum_series(group, count);
    struct fit fit = fit_sum(&sum);
    struct portions placed = {.total = fit.placed}, unplaced = {.total = fit.measured - fit.placed};
    /* Samples that have not seen a thread fairly are worth no more than one. */
    bool is_unfair = fit.is_in_step || fit.is_off_total;
    double weight = is_unfair ? (double)fit.placed : fit.placed ? usual_weight(&sum) : 0;
    for (struct sample_series *series = group; series < group + count; series++) {
        struct period_sums periods = {0};
        give_values(profile, series, &fit, &placed, &periods);
        double share = (double)series->measured / (double)MAX(fit.measured, 1);
        give_rest(profile, series, &periods,
                  take_portion(&unplaced, share * (double)unplaced.total),
                  weight * share * (double)fit.placed);
        period_sums_deinit(&periods);
        g_clear_pointer(&series->rows, g_free);
    }
    if (is_unfair && group->wider_metric != NO_ID)
        explain_wide_errors(profile, fit.is_in_step || sum.starts > 0);
}

static void clear_series(void *series)
{
    g_free(((struct sample_series *)series)->rows);
}

void sample_series_finish(struct sample_series *series, struct profile *profile)
{
    if (series->measured == 0 && series->row_count == 0)
        return;
    double weight = usual_weight(series);
    if (weight > 0 && (double)series->measured >= ENOUGH_SAMPLES * weight) {
        finish_group(profile, series, 1);
        return;
    }
    GArray *brief = profile_attachment(profile, BRIEF_THREADS);
    if (!brief) {
        brief = g_array_new(false, false, sizeof *series);
        g_array_set_clear_func(brief, clear_series);
        profile_attach(profile, BRIEF_THREADS, brief, (GDestroyNotify)g_array_unref);
    }
    g_array_append_val(brief, *series);
}

static int compare_metrics(const void *left, const void *right)
{
    const struct sample_series *first = left, *second = right;
    return (first->metric > second->metric) - (first->metric < second->metric);
}

void profile_finish_brief_threads(struct profile *profile)
{
    GArray *brief = profile_attachment(profile, BRIEF_THREADS);
    if (!brief)
        return;
    g_array_sort(brief, compare_metrics);
    struct sample_series *all = (struct sample_series *)brief->data;
    for (size_t first = 0, end = 0; first < brief->len; first = end) {
        while (end < brief->len && all[end].metric == all[first].metric)
            end++;
        struct sample_series sum = sum_series(all + first, end - first);
        bool is_crowd =
            sum.samples[SOURCE_POINT] + sum.samples[SOURCE_KERNEL_POINT] >= ENOUGH_FOR_A_CROWD;
        size_t size = is_crowd ? end - first : 1;
        for (size_t index = first; index < end; index += size)
            finish_group(profile, all + index, size);
    }
    g_array_set_size(brief, 0);
}
