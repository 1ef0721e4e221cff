#include "analysis/advice/loop_rules.h"

#include "analysis/view/own_code.h"
#include "profile/naming/source.h"
#include "symbols/statement.h"

static const struct {
    bool (*advise)(const struct loop_case *subject);
    unsigned subjects;
} rules[] = {
    {advise_on_cheap_calls, TIME | WORK},
    {advise_on_loop_order, TIME | WORK | MISSES},
    {advise_on_cache_misses, TIME | WORK | MISSES},
    {advise_on_memory_bound, TIME | WORK | MISSES},
    {advise_on_collapsed_loop, TIME | WORK},
    {advise_on_reduction, TIME | WORK},
    {advise_on_branches, TIME | WORK},
    {advise_on_loop_flags, TIME | WORK},
    {advise_on_aliasing, TIME | WORK},
    {advise_on_narrow_vectors, TIME | WORK},
};

unsigned obstacles_of(const struct diagnosis *diagnosis)
{
    const struct dependences *needs = &diagnosis->dependences;
    const uint32_t *walks = diagnosis->walks;
    return (diagnosis->call_count ? OBSTACLE_CALL : 0) |
           (diagnosis->branches ? OBSTACLE_BRANCH : 0) | (needs->sums ? OBSTACLE_SUM : 0) |
           (needs->extremes ? OBSTACLE_EXTREME : 0) |
           (walks[WALK_RUN_TIME_STRIDE] ? OBSTACLE_RUN_TIME_STRIDE : 0) |
           (walks[WALK_IRREGULAR] ? OBSTACLE_CHOSEN_INDEX : 0) |
           (walks[WALK_STRIDED] || walks[WALK_INDIRECT] ? OBSTACLE_GATHER : 0) |
           (needs->recurrences || diagnosis->wrapping_counters || diagnosis->may_end_early ||
                    diagnosis->integer_divisions || !diagnosis->is_innermost ||
                    !diagnosis->inductions
                ? OBSTACLE_LASTING
                : 0);
}

bool may_recur(const struct profile *profile, const struct loop *loop)
{
    return uses_own_neighbours(loop->source.file, profile_source(profile, loop->file)->lines,
                               &loop->statement, loop->statement.variable);
}

bool vectors_would_pay(const struct loop_case *subject)
{
    /* Samples do not count trips, but a loop of a few costs little more than the one around it. */
    enum {
        TIMES_THE_OUTER_LOOP = 3
    };
    const struct hot_loop *hot = subject->hot;
    return hot->loop->source.line > 0 && !find_traffic_bound(subject->advisor, hot->loop) &&
           !may_recur(subject->advisor->profile, hot->loop) &&
           cost_with_calls(hot).amount >= TIMES_THE_OUTER_LOOP * hot->around.amount;
}

bool is_scalar_and_could_gain(const struct loop_case *subject)
{
    return subject->diagnosis->scalar_count > 0 && subject->diagnosis->vector_count == 0 &&
           vectors_would_pay(subject);
}

struct subscript_uses count_subscripts(const struct profile *profile, const struct loop *body,
                                       const struct loop *loop)
{
    const struct source_text *text = profile_source(profile, body->file);
    struct subscript_uses sum = {0};
    for (uint32_t line = body->source.line;
         is_fortran_file(body->source.file) && *loop->statement.variable &&
         loop->file == body->file && line <= body->statement.last_line;
         line++) {
        struct subscript_uses uses =
            find_subscript_uses(body->source.file, text->lines[line - 1], loop->statement.variable);
        sum.first += uses.first;
        sum.later += uses.later;
    }
    return sum;
}

struct finding loop_finding(const struct loop_case *subject, const char *title, const char *format,
                            ...)
{
    const struct hot_loop *hot = subject->hot;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *rest = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    bool has_line = hot->loop->file != NO_ID && hot->loop->source.line > 0;
    g_autofree char *address =
        has_line ? g_strdup("")
                 : g_strdup_printf(" at address 0x%" G_GINT64_MODIFIER "x", hot->loop->header);
    return (struct finding){.function = hot->function,
                            .file = has_line ? hot->loop->file : NO_ID,
                            .line = has_line ? hot->loop->source.line : 0,
                            .title = g_strdup(title),
                            .evidence = g_strdup_printf(
                                "The loop%s takes %s. %s", address,
                                describe_cost(subject->advisor, cost_with_calls(hot)).text, rest),
                            .cost = cost_with_calls(hot),
                            .module = hot->loop->module,
                            .address = hot->loop->header};
}

bool add_scalar_loop(const struct loop_case *subject, struct finding finding, const char *cause,
                     char *remedy)
{
    finding.kind = "scalar-loop";
    finding.cause = cause;
    finding.remedy = g_strchug(remedy);
    add_finding(subject->advisor, finding);
    return true;
}

void advise_on_loops(struct advisor *advisor)
{
    const struct profile *profile = advisor->profile;
    for (const struct hot_loop *hot = advisor->hot->list;
         hot < advisor->hot->list + advisor->hot->count; hot++) {
        /* A library's loop that was inlined bears an own line, but the user cannot change it. */
        if (!is_worth_advice(advisor, cost_with_calls(hot)) ||
            !is_own_function(profile, hot->function) || hot->loop->is_in_library ||
            2 * hot->kernel_time > hot->self.amount ||
            advisor->has_better_remedy[profile_real_function(profile, hot->loop->location)])
            continue;
        struct loop_case subject = {advisor, hot, diagnose_loop(profile, hot->loop),
                                    build_of(profile, hot->loop->location)};
        bool is_settled = !subject.diagnosis->is_known;
        for (size_t rule = 0; !is_settled && rule < G_N_ELEMENTS(rules); rule++)
            is_settled = rules[rule].subjects & advisor->subject && rules[rule].advise(&subject);
    }
}
