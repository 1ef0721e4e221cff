/* A loop that stays scalar because of an if in its body. */
#include "analysis/advice/loop_rules.h"

static char *write_remedy(const struct loop_case *subject, bool chooses_index)
{
    const struct build *build = &subject->build;
    const char *wanted[] = {"-fno-trapping-math", NULL};
    g_autofree char *flags =
        build_sentence(missing_flags(subject->advisor->profile, build, subject->diagnosis, wanted));
    g_autofree char *directive = may_alias(subject) ? no_overlap_sentence(build) : g_strdup("");
    if (!chooses_index && !*flags && !*directive)
        return NULL;
    /* Given a choice between two values, compilers move each load back under the if. */
    const char *by_weight = build->is_fortran
                                ? "Choose by a weight, not by an index: with w = 0.5 + sign(0.5, "
                                  "test), read w*a(j-1) + (1-w)*a(j). Where min or max limits an "
                                  "index, do those passes in a loop of their own."
                                : "Choose by a weight, not by an index: with w = 0.5 + "
                                  "copysign(0.5, test), read w*a[j-1] + (1-w)*a[j]. Where an index "
                                  "is limited at the edge, do those passes in a loop of their own.";
    return g_strdup_printf(
        "%s%s%s If only one side of an if reads a global, saved or argument scalar, copy that to a "
        "local variable before the loop.",
        chooses_index ? by_weight : "Let the compiler work out both sides and choose.", directive,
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
        obstacles & ~(OBSTACLE_BRANCH | OBSTACLE_CHOSEN_INDEX) ||
        !is_scalar_and_could_gain(subject) || subject->hot->has_vector_copy ||
        !can_tell_flags(build))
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
