/* A loop that nothing keeps from being vectorised, except that the compiler was not asked to. */
#include "analysis/advice/loop_rules.h"

bool advise_on_loop_flags(const struct loop_case *subject)
{
    const struct loop *loop = subject->hot->loop;
    struct subscript_uses uses = count_subscripts(subject->advisor->profile, loop, loop);
    /* At -O3, gfortran makes a copy of the loop for arrays whose first stride turns out to be 1. */
    unsigned harmless = uses.first > 0 && uses.later == 0 ? OBSTACLE_RUN_TIME_STRIDE : 0;
    if (!is_scalar_and_could_gain(subject) || subject->hot->has_vector_copy ||
        obstacles_of(subject->diagnosis) & ~harmless || !is_vectoriser_off(&subject->build) ||
        may_alias(subject))
        return false;
    g_autofree char *level = build_flag(&subject->build, "-O");
    struct finding finding =
        loop_finding(subject, "The build does not ask for vectors",
                     "Its passes are independent, but it is scalar, as built with %s.", level);
    finding.saving = (struct range){0.1, 0.7};
    return add_scalar_loop(subject, finding, "flags",
                           build_sentence(missing_flags(subject->advisor->profile, &subject->build,
                                                        subject->diagnosis, NULL)));
}
