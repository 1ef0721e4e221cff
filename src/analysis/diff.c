#include "analysis/diff.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/breakdown.h"
#include "analysis/matching.h"
#include "support/array.h"
#include "support/error.h"

/* Standard errors. Chance passes this once in a thousand rows, and a diff has hundreds. */
static const double CONFIDENCE = 3.3;
/* Sampling is not the only noise: the same code runs at different speeds from run to run.
 * One function may drift by the first share, and a whole run, evenly, by the second. */
static const double FUNCTION_DRIFT = 0.05;
static const double RUN_DRIFT = 0.2;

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
        return total.basis ? (double)total.amount / (double)total.basis : NAN;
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

/* The number of samples in a function is taken to follow Poisson's distribution. */
static struct estimate estimate_of(const struct view *view, double weight, struct cost cost)
{
    double amount = (double)cost.amount, total = MAX((double)view->total.amount, 1);
    if (view->measure.is_sampled && cost.basis > 0)
        weight = amount / (double)cost.basis;
    double share = MIN(amount / total, 1);
    return (struct estimate){amount, amount * weight, share, share * (1 - share) * weight / total};
}

static enum verdict judge(const struct diff *diff, const double weights[2], struct cost before_cost,
                          struct cost after_cost)
{
    if (weights[0] == 0 && weights[1] == 0) {
        double before = measure_value(&diff->before->measure, before_cost);
        double after = measure_value(&diff->after->measure, after_cost);
        bool is_same = diff->before->measure.is_rate
                           ? before == after || (isnan(before) && isnan(after))
                           : before_cost.amount == after_cost.amount;
        return is_same ? VERDICT_SAME : VERDICT_CHANGED;
    }
    if (isnan(weights[0]) || isnan(weights[1]))
        return VERDICT_UNKNOWN;
    struct estimate before = estimate_of(diff->before, weights[0], before_cost);
    struct estimate after = estimate_of(diff->after, weights[1], after_cost);
    bool share_moved = fabs(after.share - before.share) >
                       CONFIDENCE * sqrt(before.share_variance + after.share_variance);
    double drift = (share_moved ? FUNCTION_DRIFT : RUN_DRIFT) * MAX(before.amount, after.amount);
    double noise = hypot(CONFIDENCE * sqrt(before.variance + after.variance), drift);
    return fabs(after.amount - before.amount) > noise ? VERDICT_CHANGED : VERDICT_SAME;
}

/* By function id. */
static struct diff_side *sides_of(const struct view *view, bool **is_present, bool *counts_calls)
{
    uint32_t count = view->profile->function_count;
    struct diff_side *sides = g_new0(struct diff_side, count + 1);
    *is_present = g_new0(bool, count + 1);
    OWNED(breakdown) *functions = breakdown_by(view, KEY_FUNCTION);
    for (uint32_t index = 0; index < functions->row_count; index++) {
        const struct breakdown_row *row = &functions->rows[index];
        uint32_t function = breakdown_value(functions, row, KEY_FUNCTION);
        (*is_present)[function] = true;
        *counts_calls |= row->was_called;
        sides[function] = (struct diff_side){function,   row->self,       row->inclusive,
                                             row->calls, row->was_called, row->inclusive_is_bound};
    }
    return sides;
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

static void pair_rows(struct diff *diff)
{
    const struct profile *before = diff->before->profile, *after = diff->after->profile;
    g_autofree bool *is_in_before = NULL, *is_in_after = NULL;
    struct diff_side absent_before = {.function = NO_ID}, absent_after = {.function = NO_ID};
    g_autofree struct diff_side *befores =
        sides_of(diff->before, &is_in_before, &absent_before.knows_calls);
    g_autofree struct diff_side *afters =
        sides_of(diff->after, &is_in_after, &absent_after.knows_calls);
    g_autofree uint32_t *partners = match_functions(after, is_in_after, before, is_in_before);

    for (uint32_t id = 0; id < after->function_count; id++) {
        if (!is_in_after[id])
            continue;
        bool is_new = partners[id] == NO_ID;
        array_append(diff->rows, diff->row_count,
                     (struct diff_row){.name = after->functions[id].name,
                                       .before = is_new ? absent_before : befores[partners[id]],
                                       .after = afters[id]});
        if (!is_new)
            is_in_before[partners[id]] = false;
    }
    for (uint32_t id = 0; id < before->function_count; id++) {
        if (is_in_before[id]) {
            array_append(diff->rows, diff->row_count,
                         (struct diff_row){.name = before->functions[id].name,
                                           .before = befores[id],
                                           .after = absent_after});
        }
    }
}

struct diff *diff_create(const struct view *before, const struct view *after)
{
    struct diff *diff = g_new(struct diff, 1);
    *diff = (struct diff){.before = before, .after = after};
    pair_rows(diff);

    const double weights[] = {sample_weight(before), sample_weight(after)};
    diff->total_verdict = judge(diff, weights, before->total, after->total);
    for (uint32_t index = 0; index < diff->row_count; index++) {
        struct diff_row *row = &diff->rows[index];
        row->self_verdict = judge(diff, weights, row->before.self, row->after.self);
        if (before->knows_inclusive && after->knows_inclusive) {
            row->inclusive_verdict =
                judge(diff, weights, row->before.inclusive, row->after.inclusive);
        }
    }
    if (diff->rows)
        qsort(diff->rows, diff->row_count, sizeof *diff->rows, compare_changes);
    return diff;
}

void diff_destroy(struct diff *diff)
{
    g_free(diff->rows);
    g_free(diff);
}
