#include "analysis/comparison/diff.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/breakdown/period_rows.h"
#include "analysis/comparison/row_matching.h"
#include "analysis/measure/burst_error.h"
#include "analysis/variables/variable_view.h"
#include "analysis/view/sampling_error.h"
#include "support/array.h"
#include "support/error.h"

/* Standard errors. Chance passes this once in a thousand rows, and a diff has hundreds. */
static const double confidence = 3.3;
/* Sampling is not the only noise: the same code runs at different speeds from run to run.
 * One function may drift by this share against the others. */
static const double function_drift = 0.05;

const char *diff_default_metric(const struct profile *before, const struct profile *after,
                                GError **error)
{
    g_autoptr(GPtrArray) ours = measure_names(before);
    g_autoptr(GPtrArray) theirs = measure_names(after);
    for (unsigned index = 0; index < ours->len; index++) {
        if (g_ptr_array_find_with_equal_func(theirs, ours->pdata[index], g_str_equal, NULL))
            return ours->pdata[index];
    }
    g_ptr_array_add(ours, NULL);
    g_ptr_array_add(theirs, NULL);
    g_autofree char *our_list = g_strjoinv(", ", (char **)ours->pdata);
    g_autofree char *their_list = g_strjoinv(", ", (char **)theirs->pdata);
    (void)fail(error,
               "the profiles have no metric in common: %s has %s, and %s has %s.\nRecord both in "
               "the same way, or set time beside counts: sonde report A --with B",
               before->paths[0], our_list, after->paths[0], their_list);
    return NULL;
}

/* The amount that one sample stands for: 0 where costs are counted, NAN where it is unknown. */
static double sample_weight(const struct view *view)
{
    if (!view->measure.is_sampled && !view->measure.is_time)
        return 0;
    struct cost total = view->unfocused_total;
    if (view->measure.is_sampled)
        return total.basis ? view->sample_weight : NAN;
    /* gprof gives the samples of a process, but not of a function. */
    uint64_t samples = 0;
    for (uint32_t thread = 0; thread < view->profile->thread_count; thread++) {
        if (view->threads[thread])
            samples += view->profile->processes[view->profile->threads[thread].process].samples;
    }
    return samples ? (double)total.amount / (double)samples : NAN;
}

struct estimate {
    double amount, variance;
    double share, share_variance;
};

/* The number of samples in a function is taken to follow Poisson's distribution. But sonde's totals
 * of time are read from clocks, so there only the share is uncertain, and it is binomial. A phase's
 * total is not. */
static struct estimate estimate_of(const struct view *view, double weight, struct cost cost)
{
    double amount = (double)cost.amount, total = MAX((double)view->total.amount, 1);
    if (view->measure.is_sampled)
        weight = sample_weight_of(view, cost);
    double share = MIN(amount / total, 1);
    double variance = amount * weight;
    if (view->measure.is_sampled && view->measure.is_time && !view->profile->cut.phases)
        variance *= 1 - MIN(cost_share(cost, view->unfocused_total), 1);
    return (struct estimate){amount, variance, share, share * (1 - share) * weight / total};
}

static bool share_moved(struct estimate before, struct estimate after)
{
    return fabs(after.share - before.share) >
           confidence * sqrt(before.share_variance + after.share_variance);
}

/* `is_uneven` says that the change is known not to be that of a busy machine, which is even. */
static enum verdict judge(const struct diff *diff, const double weights[2], struct cost before_cost,
                          struct cost after_cost, bool is_uneven)
{
    if (weights[0] == 0 && weights[1] == 0) {
        double before = measure_value(&diff->before->measure, before_cost);
        double after = measure_value(&diff->after->measure, after_cost);
        if (fabs(after - before) < burst_value_error(&diff->before->measure, before_cost) +
                                       burst_value_error(&diff->after->measure, after_cost))
            return VERDICT_SAME;
        bool is_same = diff->before->measure.is_rate
                           ? before == after || (isnan(before) && isnan(after))
                           : before_cost.amount == after_cost.amount;
        return is_same ? VERDICT_SAME : VERDICT_CHANGED;
    }
    if (isnan(weights[0]) || isnan(weights[1]))
        return VERDICT_UNKNOWN;
    struct estimate before = estimate_of(diff->before, weights[0], before_cost);
    struct estimate after = estimate_of(diff->after, weights[1], after_cost);
    double drift = is_uneven || share_moved(before, after) ? MIN(function_drift, diff->run_drift)
                                                           : diff->run_drift;
    drift *= MAX(before.amount, after.amount);
    double noise = hypot(confidence * sqrt(before.variance + after.variance), drift);
    return fabs(after.amount - before.amount) > noise ? VERDICT_CHANGED : VERDICT_SAME;
}

static struct diff_side side_of(const struct breakdown *breakdown, const struct breakdown_row *row)
{
    return (struct diff_side){.row = row,
                              .function = breakdown->values[KEY_FUNCTION]
                                              ? breakdown_value(breakdown, row, KEY_FUNCTION)
                                              : NO_ID,
                              .self = row->self,
                              .inclusive = row->inclusive,
                              .calls = row->calls,
                              .knows_calls = row->was_called,
                              .inclusive_is_bound = row->inclusive_is_bound};
}

/* Where calls are counted, an absent function has none. */
static struct diff_side absent_side(const struct breakdown *breakdown)
{
    struct diff_side side = {.function = NO_ID};
    for (uint32_t row = 0; row < breakdown->row_count; row++)
        side.knows_calls |= breakdown->rows[row].was_called;
    return side;
}

static uint64_t distance(struct cost left, struct cost right)
{
    return MAX(left.amount, right.amount) - MIN(left.amount, right.amount);
}

static int compare_changes(const void *left_pointer, const void *right_pointer)
{
    const struct diff_row *left = left_pointer, *right = right_pointer;
    int order = compare_values(distance(right->before.self, right->after.self),
                               distance(left->before.self, left->after.self));
    if (order == 0) {
        order = compare_values(distance(right->before.inclusive, right->after.inclusive),
                               distance(left->before.inclusive, left->after.inclusive));
    }
    if (order == 0)
        order = compare_values(right->after.self.amount, left->after.self.amount);
    return order ? order : strcmp(left->name, right->name);
}

static const char *function_name(const struct breakdown *breakdown, const struct breakdown_row *row)
{
    const struct view *view = breakdown->view;
    return view->profile->functions[view->frames[row->frame].function].name;
}

static void pair_rows(struct diff *diff)
{
    const struct breakdown *befores = diff->befores, *afters = diff->afters;
    g_autofree uint32_t *partners = match_rows(befores, afters);
    struct diff_row row = {.before = absent_side(befores)};
    for (uint32_t index = 0; index < afters->row_count; index++) {
        row.after = side_of(afters, &afters->rows[index]);
        row.name = function_name(afters, row.after.row);
        array_append(diff->rows, diff->row_count, row);
    }
    row.after = absent_side(afters);
    for (uint32_t index = 0; index < befores->row_count; index++) {
        row.before = side_of(befores, &befores->rows[index]);
        row.name = function_name(befores, row.before.row);
        if (partners[index] == NO_ID)
            array_append(diff->rows, diff->row_count, row);
        else
            diff->rows[partners[index]].before = row.before;
    }
}

static struct breakdown *break_down(const struct view *view, const struct key_list *keys)
{
    struct breakdown *breakdown = breakdown_create(view, keys);
    if (key_list_has_periods(keys))
        g_free(breakdown_complete_periods(breakdown));
    return breakdown;
}

struct diff *diff_create(const struct view *before, const struct view *after,
                         const struct key_list *keys, double run_drift)
{
    struct diff *diff = g_new(struct diff, 1);
    *diff = (struct diff){.before = undivided_view(before),
                          .after = undivided_view(after),
                          .befores = break_down(before, keys),
                          .afters = break_down(after, keys),
                          .run_drift = run_drift};
    pair_rows(diff);

    const double weights[] = {sample_weight(before), sample_weight(after)};
    bool is_uneven = false;
    for (uint32_t index = 0; index < diff->row_count; index++) {
        struct diff_row *row = &diff->rows[index];
        row->self_verdict = judge(diff, weights, row->before.self, row->after.self, false);
        is_uneven |= row->self_verdict == VERDICT_CHANGED &&
                     share_moved(estimate_of(before, weights[0], row->before.self),
                                 estimate_of(after, weights[1], row->after.self));
        if (diff->befores->knows_inclusive && diff->afters->knows_inclusive) {
            row->inclusive_verdict =
                judge(diff, weights, row->before.inclusive, row->after.inclusive, false);
        }
    }
    diff->total_verdict = judge(diff, weights, before->total, after->total, is_uneven);
    array_sort(diff->rows, diff->row_count, compare_changes);
    return diff;
}

void diff_destroy(struct diff *diff)
{
    breakdown_destroy(diff->befores);
    breakdown_destroy(diff->afters);
    g_free(diff->rows);
    g_free(diff);
}
