#include <string.h>

#include "analysis/comparison/diff.h"
#include "analysis/comparison/matching.h"
#include "analysis/view/helper_threads.h"
#include "formats/html/sections.h"
#include "profile/bursts.h"

static struct view *view_of_metric(const struct page *page, struct selected_view subject,
                                   const char *metric, bool only_own)
{
    const struct profile *profile = subject.view->profile;
    struct selection selection = *subject.selection;
    g_autofree bool *is_helper =
        page->shows_helpers || strcmp(metric, "wall") != 0 ? NULL : find_helper_threads(profile);
    g_autofree bool *threads = g_new(bool, profile->thread_count + 1);
    for (uint32_t id = 0; id < profile->thread_count; id++)
        threads[id] = subject.view->threads[id] && !(is_helper && is_helper[id]);
    selection.threads = threads;
    selection.only_own = only_own;
    selection.metric = metric;
    return view_create(profile, &selection, NULL);
}

static json_t *pack_verdicts(struct page *page, const struct view *before, const struct view *after)
{
    OWNED(diff) *diff =
        diff_create(before, after, &(struct key_list){{KEY_FUNCTION}, 1}, USUAL_RUN_DRIFT);
    const struct diff_row *rows = diff->rows;
    json_t *table = json_pack("{si}", "total", diff->total_verdict);
    json_object_set_new(table, "drift", json_real(USUAL_RUN_DRIFT));
    json_object_set_new(table, "sampleWeight", json_real(after->sample_weight));
    set_column(page, table, "before", diff->row_count, page_id(rows[row].before.function));
    set_column(page, table, "after", diff->row_count, page_id(rows[row].after.function));
    set_column(page, table, "self", diff->row_count, rows[row].self_verdict);
    set_column(page, table, "inclusive", diff->row_count, rows[row].inclusive_verdict);
    return table;
}

static json_t *pack_all_verdicts(struct page *page, struct selected_view after,
                                 struct selected_view before, bool only_own)
{
    const struct profile *profile = after.view->profile;
    /* Exact counts have no noise, so they need no verdicts. */
    json_t *verdicts = json_object();
    for (uint32_t id = 0; id < profile->metric_count; id++) {
        const char *metric = profile->metrics[id].name;
        if (!profile->metrics[id].is_time && !profile_has_bursts(profile) &&
            !profile_has_bursts(before.view->profile) && !after.view->measure.is_sampled &&
            !before.view->measure.is_sampled)
            continue;
        OWNED(view) *earlier = view_of_metric(page, before, metric, only_own);
        OWNED(view) *later = view_of_metric(page, after, metric, only_own);
        if (earlier && later)
            json_object_set_new(verdicts, metric, pack_verdicts(page, earlier, later));
    }
    return verdicts;
}

json_t *pack_base(struct page *page, struct selected_view after, struct selected_view before)
{
    const struct profile *profile = after.view->profile;
    json_t *base = json_object();
    json_object_set_new(base, "run", pack_run(before.view));
    page->note_prefix = "In the earlier run: ";
    OWNED(outline) *outline = outline_create(page, before.view, NULL);
    OWNED(lanes) *lanes = lanes_create(page, outline);
    json_object_set_new(base, "profile", pack_profile(page, lanes, false));
    page->note_prefix = "";

    g_autofree uint32_t *partners = match_functions(after.view, before.view);
    set_column(page, base, "partners", profile->function_count, page_id(partners[row]));

    json_object_set_new(base, "verdicts", pack_all_verdicts(page, after, before, false));
    json_object_set_new(base, "ownVerdicts", pack_all_verdicts(page, after, before, true));
    return base;
}
