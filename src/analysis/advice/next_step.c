/* What to say when no rule fires. */
#include <string.h>

#include "analysis/advice/advisor.h"
#include "analysis/loops/description.h"
#include "analysis/view/own_code.h"
#include "support/short_names.h"

/* The own function with the most cost in itself and in the libraries that it calls, or NO_ID. */
static uint32_t find_top_function(const struct view *view, struct cost *cost)
{
    g_autofree struct cost *charged = g_new0(struct cost, view->profile->function_count + 1);
    g_autofree uint32_t *owners = view_own_frames(view);
    uint32_t top = NO_ID;
    for (uint32_t id = 0; id < view->frame_count; id++) {
        uint32_t owner = view->frames[owners[id] == NO_ID ? id : owners[id]].function;
        cost_add(&charged[owner], view->frames[id].self);
        if (top == NO_ID || charged[owner].amount > charged[top].amount)
            top = owner;
    }
    *cost = top == NO_ID ? (struct cost){0} : charged[top];
    return top;
}

static void add_top_loop(GString *text, const struct advisor *advisor, uint32_t function,
                         struct cost cost)
{
    const struct hot_loop *hot = advisor->hot->list, *end = hot + advisor->hot->count;
    while (hot < end && (hot->function != function || hot->loop->source.line == 0))
        hot++;
    if (hot == end || 2 * cost_with_calls(hot).amount < cost.amount)
        return;
    g_autofree char *diagnosis =
        describe_diagnosis(advisor->profile, diagnose_loop(advisor->profile, hot->loop));
    g_string_append_printf(text, " Most of that is the loop at %s:%u. %s",
                           basename(hot->loop->source.file ?: ""), hot->loop->source.line,
                           diagnosis ?: "");
}

char *describe_next_step(const struct advisor *advisor)
{
    struct cost cost;
    uint32_t top = find_top_function(advisor->view, &cost);
    if (top == NO_ID || !is_worth_advice(advisor, cost))
        return NULL;
    g_autofree char *name = bare_function_name(advisor->profile->functions[top].name);
    GString *text = g_string_new(NULL);
    g_string_printf(text,
                    "The top cost is %s, with %s (%s) in itself and the libraries that it calls.",
                    name, describe_cost(advisor, cost).text,
                    format_share(cost_share(cost, advisor->view->total)).text);
    add_top_loop(text, advisor, top, cost);
    g_string_append(text, " Next, run sonde annotate on it for its lines, and sonde callers for "
                          "who asks for that work.");
    return g_string_free(text, false);
}
