/* A loop that adds up its terms one after another, as the compiler may not change their order. */
#include "analysis/advice/loop_rules.h"

static char *write_remedy(const struct loop_case *subject)
{
    const struct build *build = &subject->build;
    bool is_clang = build->family == FAMILY_LLVM && !build->is_fortran;
    bool is_flang = build->family == FAMILY_LLVM && build->is_fortran;
    /* sum() and dot_product() take no directive. */
    bool needs_flag = is_flang || subject->hot->loop->statement.last_line == 0;
    const char *wanted[] = {needs_flag ? "-ffast-math" : is_clang ? NULL : "-fopenmp-simd", NULL};
    if (needs_flag && build_has(build, wanted[0]))
        return NULL;
    g_autofree char *flags =
        build_sentence(missing_flags(subject->advisor->profile, build, subject->diagnosis, wanted));
    const char *directive = is_clang            ? "#pragma clang loop vectorize(enable)"
                            : build->is_fortran ? "!$omp simd reduction(+:s)"
                                                : "#pragma omp simd reduction(+:s)";
    if (needs_flag)
        return g_strdup_printf("Let the compiler reorder the sum.%s The last digits can change, "
                               "and no value may be NaN or infinite.",
                               flags);
    return g_strdup_printf("Keep the sum in a local variable s, and put %s on the line before the "
                           "loop.%s The last digits can change.",
                           directive, flags);
}

bool advise_on_reduction(const struct loop_case *subject)
{
    const struct diagnosis *diagnosis = subject->diagnosis;
    /* GCC may compute the terms as vectors, and still add them one by one. */
    if (obstacles_of(diagnosis) != OBSTACLE_SUM || !diagnosis->dependences.has_scalar_sum ||
        !vectors_would_pay(subject) || !can_tell_flags(&subject->build))
        return false;
    char *remedy = write_remedy(subject);
    if (!remedy)
        return false;
    struct finding finding = loop_finding(subject, "A sum is added up one term at a time",
                                          "Each addition waits for the one before.");
    finding.saving = (struct range){0.2, 0.75};
    return add_scalar_loop(subject, finding, "reduction", remedy);
}
