/* A loop that stays scalar because a store might change what it reads. */
#include "analysis/advice/loop_rules.h"
#include "profile/naming/source.h"

enum {
    MOST_CHECKS = 10 /* That GCC and Clang make at run time, between pairs of arrays. */
};

/* Only the line just above counts, as one under an #if may have been left out. */
static bool has_directive(const struct profile *profile, const struct loop *loop)
{
    uint32_t line = loop->statement.first_line;
    return line > 1 && g_regex_match_simple("(pragma |\\$)omp .*simd|GCC\\$? ivdep|assume_safety",
                                            profile_source(profile, loop->file)->lines[line - 2],
                                            G_REGEX_CASELESS, 0);
}

bool may_alias(const struct loop_case *subject)
{
    const struct profile *profile = subject->advisor->profile;
    const struct loop *loop = subject->hot->loop;
    uint32_t written = subject->diagnosis->written_arrays,
             others = subject->diagnosis->arrays - written;
    /* Fortran's arguments never overlap, but gfortran forgets that in an OpenMP region. */
    bool forgets = subject->build.family == FAMILY_GCC &&
                   profile->functions[profile_real_function(profile, loop->location)].flags &
                       FUNCTION_OPENMP_BODY;
    return (!subject->build.is_fortran || forgets) &&
           written * others + written * (written - 1) / 2 > MOST_CHECKS &&
           !has_directive(profile, loop);
}

char *no_overlap_sentence(const struct build *build)
{
    return g_strdup_printf(" If the arrays never overlap, put %s on the line before the loop.",
                           build->is_fortran ? "!GCC$ ivdep"
                           : build->family == FAMILY_GCC
                               ? "#pragma GCC ivdep"
                               : "#pragma clang loop vectorize(assume_safety)");
}

bool advise_on_aliasing(const struct loop_case *subject)
{
    const struct build *build = &subject->build;
    const struct diagnosis *diagnosis = subject->diagnosis;
    if (!is_scalar_and_could_gain(subject) || subject->hot->has_vector_copy ||
        obstacles_of(diagnosis) || !may_alias(subject) || !can_tell_flags(build))
        return false;
    struct finding finding = loop_finding(
        subject, "Arrays that might overlap keep a loop scalar",
        "It writes %u of its %u arrays, which makes too many pairs for the compiler to check.",
        diagnosis->written_arrays, diagnosis->arrays);
    finding.saving = (struct range){0.1, 0.6};
    g_autofree char *directive = no_overlap_sentence(build);
    g_autofree char *flags =
        build_sentence(missing_flags(subject->advisor->profile, build, diagnosis, NULL));
    return add_scalar_loop(subject, finding, "aliasing", g_strconcat(directive, flags, NULL));
}
