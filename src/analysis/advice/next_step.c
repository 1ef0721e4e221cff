/* What to say when no rule fires. */
#include "analysis/advice/advisor.h"
#include "analysis/view/own_code.h"
#include "support/short_names.h"

char *describe_next_step(const struct advisor *advisor)
{
    const struct view *view = advisor->view;
    const struct profile *profile = advisor->profile;
    g_autofree struct cost *charged = g_new0(struct cost, profile->function_count + 1);
    g_autofree uint32_t *owners = view_own_frames(view);
    uint32_t top = NO_ID;
    for (uint32_t id = 0; id < view->frame_count; id++) {
        const struct frame *frame = &view->frames[id];
        uint32_t owner = view->frames[owners[id] == NO_ID ? id : owners[id]].function;
        cost_add(&charged[owner], frame->self);
        if (top == NO_ID || charged[owner].amount > charged[top].amount)
            top = owner;
    }
    if (top == NO_ID || !is_worth_advice(advisor, charged[top]))
        return NULL;
    g_autofree char *name = bare_function_name(profile->functions[top].name);
    return g_strdup_printf(
        "The top cost is %s, with %s (%s) in itself and the libraries that it calls. sonde "
        "annotate shows which lines, sonde report --by loop what limits each loop, and sonde "
        "callers who asks for that work.",
        name, describe_cost(advisor, charged[top]).text,
        format_share(cost_share(charged[top], view->total)).text);
}
