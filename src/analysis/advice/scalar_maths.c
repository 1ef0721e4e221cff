/* A loop that calls a maths function for one element at a time. */
#include <string.h>

#include "analysis/advice/compilers.h"
#include "analysis/advice/library_calls.h"
#include "symbols/routines.h"

/* Those that glibc's libmvec has had since 2.22. */
static bool has_vector_variant(const char *name)
{
    static const char *const names[] = {"cos",  "cosf", "exp",  "expf",   "log",     "logf", "pow",
                                        "powf", "sin",  "sinf", "sincos", "sincosf", NULL};
    return g_strv_contains(names, name);
}

static bool is_scalar_call_in_loop(const struct advisor *advisor, const struct library_call *call)
{
    const struct location *site = view_location(advisor->view, call->site);
    uint32_t loop = loops_at(advisor->loops, site->module, site->address);
    if (loop == NO_ID || !advisor->loops->loops[loop].is_innermost)
        return false;
    const char *symbol = profile_called_symbol(advisor->profile, site->module, site->address);
    return symbol && !is_vector_routine(symbol) &&
           (has_vector_variant(symbol) || routine_implemented_by(symbol));
}

static char *write_remedy(const struct build *build)
{
    const struct compiler *compiler = build->compiler;
    if (allows_fast_maths(build))
        return g_strdup_printf(
            "The flags already allow vector maths, so something else in the loop "
            "prevents it, often a branch or a dependence between iterations. "
            "%s makes %s say what.",
            compiler->report_flag, compiler->name);
    return g_strdup_printf(
        "Build this file with %s, so that %s calls a vector maths library, which "
        "does 4 or 8 elements at once. The last digits can change, and the flags "
        "assume that no value is NaN or infinite.",
        compiler->vector_maths_flags, compiler->name);
}

void advise_on_scalar_maths(struct advisor *advisor)
{
    g_autoptr(GArray) calls = find_library_calls(advisor, has_vector_variant, OWNER_CPP_LIBRARY);
    for (unsigned index = 0; index < calls->len; index++) {
        struct library_call *call = library_call_at(calls, index);
        if (!is_scalar_call_in_loop(advisor, call))
            call->cost = (struct cost){0};
    }
    group_library_calls(advisor, calls, BY_LINE);
    for (unsigned index = 0; index < calls->len; index++) {
        const struct library_call *call = library_call_at(calls, index);
        const char *name = advisor->profile->functions[call->callee].name;
        struct finding finding = finding_at_call(advisor, call);
        if (!is_worth_advice(advisor, call->cost) ||
            (g_str_has_prefix(name, "pow") && has_finding(advisor, "pow-constant", &finding)))
            continue;
        struct build build = build_of(advisor->profile, advisor->view->frames[call->site].location);
        g_autofree char *cost = describe_calls(advisor, call, name);
        finding.kind = "scalar-maths";
        finding.title = g_strdup_printf("Scalar %s in a hot loop", name);
        finding.evidence = g_strdup_printf("%s, for one element at a time.", cost);
        finding.remedy = write_remedy(&build);
        add_finding(advisor, finding);
    }
}
