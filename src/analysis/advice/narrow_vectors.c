/* A vector loop with much arithmetic, built for older processors than the one that it ran on. */
#include <string.h>

#include "analysis/advice/loop_rules.h"

enum {
    DIVISION_WEIGHT = 8, /* In additions, roughly. */
    WORK_PER_ACCESS = 3, /* With less, it waits for memory at any width. */
};

bool advise_on_narrow_vectors(const struct loop_case *subject)
{
    const struct diagnosis *diagnosis = subject->diagnosis;
    const struct profile *profile = subject->advisor->profile;
    uint32_t widest = processor_vector_bits(profile);
    uint32_t work = diagnosis->vector_count +
                    DIVISION_WEIGHT * (diagnosis->divisions + diagnosis->square_roots);
    if (diagnosis->vector_count <= diagnosis->scalar_count || diagnosis->vector_bits >= widest ||
        obstacles_of(diagnosis) & ~(OBSTACLE_SUM | OBSTACLE_EXTREME) ||
        work < WORK_PER_ACCESS * diagnosis->access_count || !vectors_would_pay(subject))
        return false;
    char *flags = missing_flags(profile, &subject->build, diagnosis, NULL);
    if (!strstr(flags, "-march=native")) {
        g_free(flags);
        return false;
    }
    struct finding finding = loop_finding(subject, "Vectors are narrower than the processor's",
                                          "Its vectors have %u bits, and the processor's %u.",
                                          diagnosis->vector_bits, widest);
    finding.kind = "narrow-vectors";
    finding.saving = (struct range){0.1, 0.5};
    finding.remedy = g_strchug(build_sentence(flags));
    add_finding(subject->advisor, finding);
    return true;
}
