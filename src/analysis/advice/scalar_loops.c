/* A hot innermost loop whose arithmetic is all scalar. */
#include "analysis/advice/advisor.h"
#include "analysis/advice/compilers.h"

static bool same_source(const struct loop *left, const struct loop *right)
{
    return left == right || (left->source.line != 0 && left->source.line == right->source.line &&
                             left->source.file == right->source.file);
}

/* Sums the copies of a source loop into the first, unless one is vectorised: the others then only
 * finish its last elements. */
static struct cost cost_of_copies(const struct advisor *advisor, const struct loop *loop)
{
    struct cost sum = {0};
    for (uint32_t id = 0; id < advisor->loops->count; id++) {
        const struct loop *copy = &advisor->loops->loops[id];
        if (!copy->is_innermost || !same_source(copy, loop))
            continue;
        if (copy->vector_count > 0 || (copy < loop && advisor->loop_costs[id].amount > 0))
            return (struct cost){0};
        cost_add(&sum, advisor->loop_costs[id]);
    }
    return sum;
}

static char *write_remedy(const struct loop *loop, const struct build *build)
{
    if (loop->call_count > 0)
        return g_strdup_printf(
            "It holds a call, and that prevents vectorising however rarely it is made. "
            "Move the call to a loop of its own, or if it only sets errno for sqrt, use "
            "-fno-math-errno. Then build with %s.",
            build->compiler->vector_flags);
    const struct compiler *compiler = build->compiler;
    g_autofree char *level = build_flag(build, "-O");
    bool has_tried = g_strcmp0(level, "-O3") == 0 || g_strcmp0(level, "-Ofast") == 0;
    g_autofree char *first =
        has_tried
            ? g_strdup_printf("It was built with %s, so ask", level)
            : g_strdup_printf("Build it with %s. If it stays scalar, ask", compiler->vector_flags);
    return g_strdup_printf("%s %s why with %s. A sum needs an OpenMP simd reduction clause%s; a "
                           "dependence between iterations needs another algorithm.",
                           first, compiler->name, compiler->report_flag,
                           build->is_fortran ? ""
                                             : ", and arrays that might overlap need restrict");
}

void advise_on_scalar_loops(struct advisor *advisor)
{
    const struct profile *profile = advisor->profile;
    for (uint32_t id = 0; id < advisor->loops->count; id++) {
        const struct loop *loop = &advisor->loops->loops[id];
        if (!loop->is_innermost || loop->scalar_count == 0 ||
            advisor->loop_costs[id].amount <= 2 * advisor->loop_call_costs[id].amount ||
            advisor->has_better_remedy[profile_real_function(profile, loop->location)])
            continue;
        struct cost cost = cost_of_copies(advisor, loop);
        if (!is_worth_advice(advisor, cost))
            continue;
        struct finding finding = finding_at_loop(advisor, loop);
        if (has_finding(advisor, "cache-misses", &finding))
            continue;
        struct build build = build_of(profile, loop->location);
        finding.kind = "scalar-loop";
        finding.cost = cost;
        finding.title = g_strdup("A hot loop has no vector arithmetic");
        finding.evidence = g_strdup_printf(
            "The loop at address 0x%" G_GINT64_MODIFIER "x takes %s. Of its %u instructions, %u "
            "%s floating-point arithmetic, on one number at a time.",
            loop->header, describe_cost(advisor, cost).text, loop->instruction_count,
            loop->scalar_count, loop->scalar_count == 1 ? "does" : "do");
        finding.remedy = write_remedy(loop, &build);
        add_finding(advisor, finding);
    }
}
