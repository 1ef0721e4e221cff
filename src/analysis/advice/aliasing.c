/* A loop in C or C++ that stays scalar because a store might change what it reads. */
#include "analysis/advice/loop_rules.h"

enum {
    MOST_CHECKS = 10 /* That GCC and Clang make at run time, between pairs of arrays. */
};

bool may_alias(const struct loop_case *subject)
{
    const struct diagnosis *diagnosis = subject->diagnosis;
    uint32_t written = diagnosis->written_arrays, others = diagnosis->arrays - written;
    return !subject->build.is_fortran &&
           written * others + written * (written - 1) / 2 > MOST_CHECKS;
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
    g_autofree char *flags =
        build_sentence(missing_flags(subject->advisor->profile, build, diagnosis, NULL));
    return add_scalar_loop(
        subject, finding, "aliasing",
        g_strdup_printf(
            "If the arrays never overlap, put #pragma %s on the line before the loop.%s",
            build->family == FAMILY_GCC ? "GCC ivdep" : "clang loop vectorize(assume_safety)",
            flags));
}
