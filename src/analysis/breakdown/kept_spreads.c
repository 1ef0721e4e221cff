#include "analysis/breakdown/kept_spreads.h"

#include "analysis/view/digests.h"
#include "profile/loading/job_summary.h"

uint64_t breakdown_digest(const struct breakdown *breakdown, const struct breakdown_row *row,
                          enum row_order cost)
{
    const struct view *view = breakdown->view;
    const struct profile *profile = view->profile;
    enum key key = breakdown->keys.keys[0];
    uint64_t digest = digest_text(2 * cost + !view->whole, view->measure.name);
    digest = digest_text(digest, key_name(key));
    if (breakdown->keys.count > 1 || view->is_by_variable)
        return 0;
    uint32_t value = breakdown_value(breakdown, row, key);
    switch (key) {
    case KEY_FUNCTION:
        return digest_function(digest, profile, value);
    case KEY_LINE:
        digest = digest_function(digest, profile, view->frames[row->frame].function);
        return digest_line(digest, profile, view_location(view, row->frame));
    case KEY_THREAD:
        return digest_text(digest + value, NULL);
    case KEY_MODULE:
        return digest_text(digest, value == NO_ID ? NULL : profile->modules[value].path);
    default:
        return 0;
    }
}

static void recall_spread(const struct breakdown *result, struct breakdown_row *row,
                          enum row_order cost)
{
    struct spread *spread = cost == ORDER_BY_SELF ? &row->self_spread : &row->inclusive_spread;
    struct rank_spread kept = {breakdown_digest(result, row, cost), .sum = spread->sum,
                               .most_rank = NO_ID};
    if (spread->sum == 0)
        return;
    summary_find_spread(result->view->profile, result->rank_count, &kept);
    *spread = (struct spread){kept.least, kept.most, kept.sum, kept.most_rank};
}

void recall_spreads(const struct breakdown *breakdown, struct breakdown_row *row)
{
    recall_spread(breakdown, row, ORDER_BY_SELF);
    recall_spread(breakdown, row, ORDER_BY_INCLUSIVE);
}
