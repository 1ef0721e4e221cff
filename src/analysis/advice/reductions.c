/* A loop that adds up its terms one after another, as the compiler may not change their order. */
#include "analysis/advice/loop_rules.h"

static char *write_remedy(const struct loop_case *subject)
{
    const struct build *build = &subject->build;
    const struct dependences *needs = &subject->diagnosis->dependences;
    const char *noun = needs->products ? "product" : "sum";
    bool is_clang = build->family == FAMILY_LLVM && !build->is_fortran;
    bool is_flang = build->family == FAMILY_LLVM && build->is_fortran;
    /* sum() and dot_product() take no directive. */
    bool needs_flag = is_flang || subject->hot->loop->statement.last_line == 0;
    const char *wanted[] = {needs_flag ? "-ffast-math" : is_clang ? NULL : "-fopenmp-simd", NULL};
    if (needs_flag && build_has(build, wanted[0]))
        return NULL;
    g_autofree char *flags =
        build_sentence(missing_flags(subject->advisor->profile, build, subject->diagnosis, wanted));
    if (needs_flag)
        return g_strdup_printf("Let the compiler reorder the %s.%s The last digits can change, "
                               "and no value may be NaN or infinite.",
                               noun, flags);
    g_autofree char *directive =
        is_clang ? g_strdup("#pragma clang loop vectorize(enable)")
                 : g_strdup_printf("%somp simd%s%s", build->is_fortran ? "!$" : "#pragma ",
                                   needs->sums > needs->products ? " reduction(+:s)" : "",
                                   needs->products ? " reduction(*:p)" : "");
    /* OpenMP's directive makes the compiler take both on trust. */
    bool may_overlap = !is_clang && !build->is_fortran && subject->diagnosis->written_arrays > 0;
    return g_strdup_printf(
        "Keep the %s in a local variable, and put %s on the line before the loop.%s%s%s The last "
        "digits can change.",
        noun, directive, is_clang ? "" : " Name every such variable in it.",
        may_overlap ? " The arrays must not overlap." : "", flags);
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
    struct finding finding =
        diagnosis->dependences.products
            ? loop_finding(subject, "A product is built up one factor at a time",
                           "Each multiplication waits for the one before.")
            : loop_finding(subject, "A sum is added up one term at a time",
                           "Each addition waits for the one before.");
    finding.saving = (struct range){0.2, 0.75};
    return add_scalar_loop(subject, finding, "reduction", remedy);
}
