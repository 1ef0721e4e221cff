/* An OpenMP collapse that takes in the innermost loop, so that each pass works out its indices. */
#include <stdlib.h>
#include <string.h>

#include "analysis/advice/loop_rules.h"
#include "profile/naming/source.h"
#include "symbols/source_loops.h"

/* How many loops the directive collapses, if the loop is the last of them; else 0. */
static uint32_t find_collapse(const struct profile *profile, const struct loop *loop)
{
    const struct source_text *text = profile_source(profile, loop->file);
    if (loop->statement.last_line == 0)
        return 0;
    g_autoptr(GArray) all = find_source_loops(loop->source.file, text->lines, text->line_count);
    uint32_t count = 0, depth = 0;
    for (unsigned index = 0; index < all->len; index++) {
        const struct source_loop *next = &g_array_index(all, struct source_loop, index);
        if (next->first_line > loop->statement.last_line || next->last_line < loop->source.line)
            continue;
        const char *clause =
            count ? NULL : find_in_directives(text->lines, next->first_line, "collapse");
        if (clause && strchr(clause, '('))
            count = (uint32_t)strtoul(strchr(clause, '(') + 1, NULL, 10);
        depth += count > 0;
    }
    return depth == count ? count : 0;
}

bool advise_on_collapsed_loop(const struct loop_case *subject)
{
    const struct diagnosis *diagnosis = subject->diagnosis;
    const struct hot_loop *hot = subject->hot;
    bool has_no_strides = diagnosis->wrapping_counters + diagnosis->integer_divisions +
                              diagnosis->walks[WALK_IRREGULAR] >
                          0;
    if (!diagnosis->is_innermost || !has_no_strides || diagnosis->vector_count > 0 ||
        hot->calls.amount > hot->self.amount / 4)
        return false;
    uint32_t count = find_collapse(subject->advisor->profile, hot->loop);
    if (count < 2)
        return false;
    struct finding finding = loop_finding(
        subject, "collapse takes in the innermost loop",
        "Under collapse(%u), each pass works out its indices afresh, and none is vectorised.",
        count);
    finding.saving = (struct range){0.3, 0.8};
    g_autofree char *change = count > 2 ? g_strdup_printf("Write collapse(%u)", count - 1)
                                        : g_strdup("Take out the collapse clause");
    g_autofree char *flags =
        build_sentence(missing_flags(subject->advisor->profile, &subject->build, diagnosis, NULL));
    return add_scalar_loop(
        subject, finding, "collapse",
        g_strdup_printf("%s, which leaves the innermost loop as it is.%s%s", change,
                        subject->build.is_fortran ? "" : " Make sure that its index is private.",
                        flags));
}
