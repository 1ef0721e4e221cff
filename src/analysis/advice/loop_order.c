/* An inner loop that strides through its arrays, where an outer one would take the next element. */
#include <stdlib.h>

#include "analysis/advice/loop_rules.h"
#include "analysis/loops/description.h"
#include "profile/naming/source.h"

enum {
    CACHE_LINE = 64
};

/* Of the bytes that a pass takes in strides, for those that a swap makes contiguous. */
static const double least_cured_share = 0.6;
static const double least_misses_per_array = 0.5;
static const double least_share_for_unknown_rows = 0.02;

struct strides {
    uint32_t count;
    uint64_t longest; /* 0 if all are set at run time. */
};

static bool is_stride(const struct access *access)
{
    return access->walk == WALK_RUN_TIME_STRIDE ||
           (access->walk == WALK_STRIDED && llabs(access->stride) >= CACHE_LINE);
}

static struct strides read_strides(const struct diagnosis *diagnosis)
{
    struct strides strides = {0};
    for (const struct access *access = diagnosis->accesses;
         access < diagnosis->accesses + diagnosis->access_count; access++) {
        if (!is_stride(access))
            continue;
        strides.count++;
        strides.longest = MAX(strides.longest, (uint64_t)llabs(access->stride));
    }
    return strides;
}

static bool swap_pays(const struct diagnosis *diagnosis, int level)
{
    uint32_t strided = 0, cured = 0, harmed = 0;
    for (const struct access *access = diagnosis->accesses;
         access < diagnosis->accesses + diagnosis->access_count; access++) {
        enum outer_move move = access->outer_moves[level];
        strided += is_stride(access) && move != OUTER_STAYS ? access->size : 0;
        cured += is_stride(access) && move == OUTER_CONTIGUOUS ? access->size : 0;
        harmed += access->walk == WALK_CONTIGUOUS && move == OUTER_JUMPS ? access->size : 0;
    }
    return cured >= least_cured_share * strided && cured > 2 * harmed;
}

static bool has_wrong_subscripts(const struct profile *profile, const struct loop *inner,
                                 const struct loop *outer)
{
    struct subscript_uses inside = count_subscripts(profile, inner, inner),
                          outside = count_subscripts(profile, inner, outer);
    return inside.later > 2 * inside.first && outside.first > 2 * outside.later;
}

/* The loop that should be innermost, or NULL. */
static const struct loop *find_better_loop(const struct loop_case *subject)
{
    const struct hot_loop *hot = subject->hot;
    const struct loop *outer = hot->loop;
    /* With much else in the outer loop, the two cannot simply change places. */
    if (2 * hot->around.amount > cost_with_calls(hot).amount)
        return NULL;
    for (int level = 0; level < OUTER_LEVELS && outer->parent != NO_ID; level++) {
        outer = &subject->advisor->hot->loops->loops[outer->parent];
        if (swap_pays(subject->diagnosis, level) ||
            has_wrong_subscripts(subject->advisor->profile, hot->loop, outer))
            return outer;
    }
    return NULL;
}

/* Whether the results stay the same if `outer`, or else the next loop out, becomes innermost. */
static bool may_swap(const struct loop_case *subject, const struct loop *outer)
{
    const struct loop *all = subject->advisor->hot->loops->loops, *inner = subject->hot->loop;
    if (!outer && inner->parent == NO_ID)
        return true;
    outer = outer ?: &all[inner->parent];
    char *const *lines = profile_source(subject->advisor->profile, outer->file)->lines;
    for (; inner != outer; inner = &all[inner->parent]) {
        if (uses_own_neighbours(outer->source.file, lines, &outer->statement,
                                inner->statement.variable))
            return false;
    }
    return true;
}

/* A stride that is set at run time may be a row of a few elements, too short for an inner loop. So
 * the stake must be higher, and a directive shows that the author chose this order. */
static bool may_have_short_rows(const struct loop_case *subject, struct strides strides)
{
    const struct loop *loop = subject->hot->loop;
    char *const *lines = profile_source(subject->advisor->profile, loop->file)->lines;
    uint32_t line = loop->statement.first_line;
    return strides.longest == 0 && (cost_share(subject->hot->self, subject->advisor->view->total) <
                                        least_share_for_unknown_rows ||
                                    (line && (find_in_directives(lines, line, "ivdep") ||
                                              find_in_directives(lines, line, "simd"))));
}

static const char *choose_remedy(const struct loop_case *subject)
{
    const struct dependences *needs = &subject->diagnosis->dependences;
    if (needs->sums + needs->extremes > 0)
        return "Swap the loops: make the outer one innermost. A sum or extreme that starts afresh "
               "in each of its passes then needs an array: fill that with the starting values, "
               "and update it in place.";
    if (needs->recurrences > 0)
        return "Swap the loops. What each pass hands to the next then needs an array, with an "
               "element for each pass of the new inner loop.";
    return subject->build.is_fortran
               ? "Swap the loops, so that the innermost runs over the first index."
               : "Swap the loops, so that the innermost runs over the last index.";
}

bool advise_on_loop_order(const struct loop_case *subject)
{
    const struct hot_loop *hot = subject->hot;
    const struct diagnosis *diagnosis = subject->diagnosis;
    struct strides strides = read_strides(diagnosis);
    if (!diagnosis->is_innermost || diagnosis->may_end_early || strides.count == 0 ||
        hot->calls.amount > 2 * hot->self.amount)
        return false;
    const struct loop *better =
        may_have_short_rows(subject, strides) ? NULL : find_better_loop(subject);
    struct loop_misses counts = hot->cache;
    /* Misses also show it where the outer loop is in a caller, or its strides are unknown. */
    bool misses_all =
        counts.passes > 0 && strides.count == diagnosis->access_count &&
        (double)counts.misses >= least_misses_per_array * (double)counts.passes * diagnosis->arrays;
    if ((!better && !misses_all) || !may_swap(subject, better))
        return false;
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "Its accesses jump (%u of %u) ", strides.count, diagnosis->access_count);
    if (strides.longest)
        g_string_append_printf(text, "by up to %s bytes", format_count(strides.longest).text);
    else
        g_string_append(text, "by a stride");
    if (better && better->source.line)
        g_string_append_printf(text, ", where the loop at line %u takes the next element",
                               better->source.line);
    if (diagnosis->call_count > 0) {
        g_autofree char *callees = name_callees(diagnosis);
        g_string_append_printf(text, ". It also calls %s", callees);
    }
    if (counts.passes > 0)
        g_string_append_printf(text, ". A pass misses the first-level cache %.1f times",
                               (double)counts.misses / (double)counts.passes);
    struct finding finding =
        loop_finding(subject, "Loops are nested against the order in memory", "%s.", text->str);
    finding.kind = "loop-order";
    finding.cost = hot->self;
    finding.saving = (struct range){0.25, 0.85};
    /* Much of the gain comes from the vectors that the new order allows. */
    g_autofree char *flags = build_sentence(
        missing_flags(subject->advisor->profile, &subject->build, subject->diagnosis, NULL));
    finding.remedy = g_strconcat(choose_remedy(subject), flags, NULL);
    add_finding(subject->advisor, finding);
    return true;
}
