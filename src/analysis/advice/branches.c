/* A loop that stays scalar because of an if in its body. */
#include "analysis/advice/loop_rules.h"

static char *write_remedy(const struct loop_case *subject, bool chooses_index)
{
    const struct build *build = &subject->build;
    const char *wanted[] = {"-fno-trapping-math", NULL};
    g_autofree char *flags =
        build_sentence(missing_flags(subject->advisor->profile, build, subject->diagnosis, wanted));
    /* Given a choice between two values, compilers move each load back under the if. */
    if (chooses_index)
        return g_strdup_printf(
            "Choose by a weight, not by an index: w = 0.5 + %s(0.5, test) is 1 or 0, so %s.%s",
            build->is_fortran ? "sign" : "copysign",
            build->is_fortran ? "w*a(j-1) + (1-w)*a(j) is one or the other"
                              : "w*a[j-1] + (1-w)*a[j] is one or the other",
            flags);
    if (!*flags)
        return NULL;
    return g_strdup_printf(
        "Let the compiler work out both sides and choose.%s If only one side reads a scalar "
        "argument or global, copy that to a local variable before the loop.",
        flags);
}

bool advise_on_branches(const struct loop_case *subject)
{
    const struct diagnosis *diagnosis = subject->diagnosis;
    const struct build *build = &subject->build;
    /* Fortran's min and max may be reordered. */
    unsigned obstacles = obstacles_of(diagnosis) & ~(build->is_fortran ? OBSTACLE_EXTREME : 0);
    bool chooses_index = obstacles & OBSTACLE_CHOSEN_INDEX;
    if (!(diagnosis->branches || (chooses_index && diagnosis->chooses_by_data)) ||
        obstacles & ~(OBSTACLE_BRANCH | OBSTACLE_CHOSEN_INDEX) || !is_long_scalar_loop(subject) ||
        subject->hot->has_vector_copy || may_alias(subject) || !can_tell_flags(build))
        return false;
    char *remedy = write_remedy(subject, chooses_index);
    if (!remedy)
        return false;
    struct finding finding =
        loop_finding(subject, "A branch keeps a loop scalar", "%s",
                     chooses_index ? "A test decides which elements each pass reads."
                                   : "A test decides what each pass computes.");
    finding.saving = (struct range){0.1, 0.6};
    return add_scalar_loop(subject, finding, "branch", remedy);
}
