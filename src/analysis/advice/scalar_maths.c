/* A loop that calls a maths function for one element at a time. */
#include <string.h>

#include "analysis/advice/library_calls.h"
#include "analysis/advice/loop_rules.h"
#include "symbols/routines.h"

static const double least_share_of_loop = 0.3;

/* Those that glibc's libmvec has had since 2.22. */
static bool has_vector_variant(const char *name)
{
    static const char *const names[] = {"cos",  "cosf", "exp",  "expf",   "log",     "logf", "pow",
                                        "powf", "sin",  "sinf", "sincos", "sincosf", NULL};
    return g_strv_contains(names, name);
}

/* NULL unless the call is for one element, in a loop whose passes do not need each other's. */
static const struct hot_loop *loop_of_scalar_call(const struct advisor *advisor,
                                                  const struct library_call *call)
{
    const struct location *site = view_location(advisor->view, call->site);
    const struct hot_loop *hot = hot_loop_at(advisor->hot, site);
    const char *symbol =
        hot ? profile_called_symbol(advisor->profile, site->module, site->address) : NULL;
    if (!symbol || is_vector_routine(symbol) ||
        !(has_vector_variant(symbol) || routine_implemented_by(symbol)) || hot->loop->is_in_library)
        return NULL;
    const struct diagnosis *diagnosis = diagnose_loop(advisor->profile, hot->loop);
    if (!diagnosis->is_known || diagnosis->dependences.recurs_through_call ||
        diagnosis->may_end_early || may_recur(advisor->profile, hot->loop))
        return NULL;
    for (const struct loop_call *next = diagnosis->calls;
         next < diagnosis->calls + diagnosis->call_count; next++) {
        /* Beside a vector loop, this one only finishes the last elements. */
        if (next->symbol && is_vector_routine(next->symbol))
            return NULL;
    }
    return hot;
}

static bool has_only_vector_maths(const struct diagnosis *diagnosis)
{
    for (uint32_t index = 0; index < diagnosis->call_count; index++) {
        const char *symbol = diagnosis->calls[index].symbol;
        if (!symbol || !has_vector_variant(symbol) || g_str_has_prefix(symbol, "sincos"))
            return false;
    }
    return obstacles_of(diagnosis) == OBSTACLE_CALL;
}

/* NULL if there is none. */
static char *write_remedy(const struct profile *profile, const struct hot_loop *hot,
                          uint32_t caller)
{
    struct build build = build_of(profile, hot->loop->location);
    const struct diagnosis *diagnosis = diagnose_loop(profile, hot->loop);
    bool is_gcc = build.family == FAMILY_GCC, is_ready = has_only_vector_maths(diagnosis);
    /* gfortran learns of glibc's vector functions from a file that it includes first. */
    if (!can_tell_flags(&build) ||
        (is_gcc && build.is_fortran && !strstr(build.flags, "math-vector-fortran")))
        return NULL;
    const char *wanted[] = {"-fveclib=libmvec",
                            is_gcc && !build.is_fortran ? "-ffast-math" : "-fno-math-errno", NULL};
    g_autofree char *flags = missing_flags(profile, &build, diagnosis, wanted);
    /* A loop cannot be split in the middle of a function that it has inlined. */
    if (is_ready ? !*flags || hot->has_vector_copy : caller != hot->function)
        return NULL;
    const char *risk = strstr(flags, "-ffast-math") ? ", and no value may be NaN or infinite" : "";
    g_autofree char *sentence =
        !build.flags && !is_ready && *flags
            ? g_strdup_printf(" That loop needs %s, if the build lacks them.", flags)
            : build_sentence(g_strdup(flags));
    return g_strdup_printf(
        "%s%s The last digits can change%s.",
        is_ready ? "A vector maths library does 4 or 8 elements at once."
                 : "Split the loop in three: put the arguments in an array, apply the function to "
                   "all of them in a loop with nothing else, and then use the results. A vector "
                   "maths library then does 4 or 8 at once.",
        sentence, risk);
}

void advise_on_scalar_maths(struct advisor *advisor)
{
    g_autoptr(GArray) calls = find_library_calls(advisor, has_vector_variant, LAYER_CPP_LIBRARY);
    for (unsigned index = 0; index < calls->len; index++) {
        struct library_call *call = library_call_at(calls, index);
        if (!loop_of_scalar_call(advisor, call))
            *call = (struct library_call){0};
    }
    group_library_calls(advisor, calls, BY_LINE);
    for (unsigned index = 0; index < calls->len; index++) {
        const struct library_call *call = library_call_at(calls, index);
        const char *name = advisor->profile->functions[call->callee].name;
        const struct hot_loop *hot = loop_of_scalar_call(advisor, call);
        struct finding finding = finding_at_call(advisor, call);
        if (!is_worth_advice(advisor, call->cost) || finding.line == 0 ||
            cost_share(hot->calls, cost_with_calls(hot)) < least_share_of_loop ||
            (g_str_has_prefix(name, "pow") && has_finding(advisor, "pow-constant", &finding)) ||
            !(finding.remedy = write_remedy(advisor->profile, hot, finding.function)))
            continue;
        g_autofree char *cost = describe_calls(advisor, call, name);
        finding.kind = "scalar-maths";
        finding.saving = (struct range){0.3, 0.75};
        finding.title = g_strdup("A hot loop calls scalar maths functions");
        finding.evidence = g_strdup_printf("%s, for one element at a time, in the loop at line %u.",
                                           cost, hot->loop->source.line);
        add_finding(advisor, finding);
    }
}
