#include "analysis/advice/ranking.h"

#include <string.h>

#include "analysis/view/thread_times.h"
#include "profile/loading/job_summary.h"
#include "support/array.h"

static const double least_group_share = 0.02;

/* The longest that a thread ran or, for a main thread, was blocked too. Queueing is left out, as it
 * depends on what else the machine did. */
static uint64_t longest_thread_time(const struct view *view)
{
    const struct profile *profile = view->profile;
    struct time_metrics metrics;
    bool adds_blocked =
        find_time_metrics(view, &metrics) && strcmp(view->measure.name, "wall") != 0;
    g_autofree uint64_t *running = g_new0(uint64_t, profile->thread_count + 1);
    g_autofree uint64_t *blocked = g_new0(uint64_t, profile->thread_count + 1);
    for (size_t row = 0; row < view->costs->count; row++) {
        uint32_t thread = profile->threads[view->costs->threads[row]].whole;
        running[thread] += view_row_cost(view, row).amount;
        if (adds_blocked && profile->threads[thread].number == 0)
            blocked[thread] += row_times(view, metrics, row).blocked;
    }
    for (const struct thread *thread = profile->threads;
         thread < profile->threads + profile->thread_count; thread++)
        blocked[thread->whole] -= MIN(blocked[thread->whole], thread->queued_after_sleeps);
    uint64_t longest = 0;
    for (uint32_t id = 0; id < profile->thread_count; id++)
        longest = MAX(longest, (running[id] + blocked[id]) / threads_stood_for(profile, id));
    return longest;
}

/* How many threads share the work of a function, as its cost over that of the busiest. */
static double threads_sharing(const struct view *view, uint32_t function)
{
    if (view->profile->thread_count < 2)
        return 1;
    g_autofree bool *is_below = g_new(bool, view->frame_count + 1);
    for (uint32_t id = 0; id < view->frame_count; id++) {
        const struct frame *frame = &view->frames[id];
        is_below[id] = function == NO_ID || frame->function == function ||
                       (frame->parent != NO_ID && is_below[frame->parent]);
    }
    g_autofree uint64_t *sums = g_new0(uint64_t, view->profile->thread_count);
    uint64_t all = 0, most = 0;
    for (size_t row = 0; row < view->costs->count; row++) {
        uint64_t amount = is_below[view_row_frame(view, row)] ? view_row_cost(view, row).amount : 0;
        all += amount;
        sums[view->profile->threads[view->costs->threads[row]].whole] += amount;
    }
    for (uint32_t id = 0; id < view->profile->thread_count; id++)
        most = MAX(most, sums[id] / threads_stood_for(view->profile, id));
    return most ? (double)all / (double)most : 1;
}

/* The part of the elapsed time that would go if all of the finding's cost did. */
static double share_of_run(const struct view *view, const struct finding *finding, uint64_t elapsed)
{
    double cost = (double)finding->cost.amount;
    if (finding->thread_time)
        return cost / (double)finding->thread_time;
    if (!view->measure.is_time)
        return cost_share(finding->cost, view->total);
    return cost / threads_sharing(view, finding->function) / (double)MAX(elapsed, 1);
}

static void price(const struct advisor *advisor)
{
    const struct view *view = advisor->view;
    const struct advice *advice = advisor->advice;
    uint64_t elapsed = view->measure.is_time ? longest_thread_time(view) : 0;
    for (uint32_t index = 0; index < advice->finding_count; index++) {
        struct finding *finding = &advice->findings[index];
        struct range saving = finding->saving.most > 0 ? finding->saving : (struct range){0, 1};
        double stake = MIN(share_of_run(view, finding, elapsed), 1);
        finding->share = (double)finding->cost.amount / (double)MAX(advice->whole, 1);
        finding->gain = (struct range){stake * saving.least, stake * saving.most};
    }
}

static bool have_one_cause(const struct finding *left, const struct finding *right)
{
    return strcmp(left->kind, right->kind) == 0 && strcmp(left->title, right->title) == 0 &&
           strcmp(left->remedy, right->remedy) == 0;
}

static int compare_gains(struct range left, struct range right)
{
    return compare_values(right.least + right.most, left.least + left.most);
}

static int greatest_gain_first(const void *left, const void *right)
{
    return compare_gains(((const struct finding *)left)->gain,
                         ((const struct finding *)right)->gain);
}

static int most_pressing_first(const void *left_pointer, const void *right_pointer, void *pointer)
{
    const struct finding_group *left = left_pointer, *right = right_pointer;
    const struct finding *findings = pointer;
    return compare_values(findings[right->first].is_urgent, findings[left->first].is_urgent)
               ?: compare_gains(left->gain, right->gain);
}

/* Each group's `first` is its first finding as they now lie. */
static struct finding_group *sum_groups(const struct advice *advice, uint32_t *count)
{
    struct finding_group *groups = NULL;
    for (uint32_t index = 0; index < advice->finding_count; index++) {
        struct finding *finding = &advice->findings[index];
        uint32_t id = 0;
        while (id < *count && !have_one_cause(finding, &advice->findings[groups[id].first]))
            id++;
        if (id == *count)
            array_append(groups, *count, (struct finding_group){.first = index});
        struct finding_group *group = &groups[id];
        finding->group = group->first;
        group->share = MIN(group->share + finding->share, 1);
        group->gain = (struct range){MIN(group->gain.least + finding->gain.least, 1),
                                     MIN(group->gain.most + finding->gain.most, 1)};
    }
    return groups;
}

/* Rules about waiting have bounds of their own, and a finding without a price has none. */
static bool is_trifle(const struct advisor *advisor, const struct finding *first, double share)
{
    return first->cost.amount > 0 && first->thread_time == 0 && !first->is_urgent &&
           share * (double)advisor->advice->whole <
               least_group_share * (double)advisor->view->total.amount;
}

void rank_findings(struct advisor *advisor)
{
    struct advice *advice = advisor->advice;
    if (advice->finding_count == 0)
        return;
    price(advisor);
    array_sort(advice->findings, advice->finding_count, greatest_gain_first);
    uint32_t group_count = 0, count = advice->finding_count;
    g_autofree struct finding_group *groups = sum_groups(advice, &group_count);
    g_autofree struct finding *findings = g_steal_pointer(&advice->findings);
    qsort_r(groups, group_count, sizeof *groups, most_pressing_first, findings);

    advice->finding_count = 0;
    for (struct finding_group *group = groups; group < groups + group_count; group++) {
        uint32_t first = advice->finding_count;
        bool is_dropped = is_trifle(advisor, &findings[group->first], group->share);
        for (uint32_t index = group->first; index < count; index++) {
            struct finding finding = findings[index];
            if (finding.group != group->first)
                continue;
            finding.group = advice->group_count;
            if (is_dropped)
                finding_deinit(&finding);
            else
                array_append(advice->findings, advice->finding_count, finding);
        }
        if (!is_dropped)
            array_append(
                advice->groups, advice->group_count,
                (struct finding_group){first, advice->finding_count, group->share, group->gain});
    }
}
