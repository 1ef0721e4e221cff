#include "cli/annotate/loop_notes.h"

#include "analysis/loops/description.h"
#include "cli/output/cost_cells.h"
#include "cli/report/loop_cells.h"

enum {
    INDENT = 2
};

static const double least_share = 0.01;

struct hot_loops *find_subject_loops(const struct listing_request *request)
{
    const struct profile *profile = request->reading->profile;
    g_autofree bool *is_holder = g_new0(bool, profile->function_count + 1);
    g_autofree bool *wanted = g_new(bool, profile->location_count + 1);
    for (uint32_t id = 0; id < profile->location_count; id++)
        is_holder[profile_real_function(profile, id)] |=
            subject_has(request->subject, &profile->locations[id]);
    for (uint32_t id = 0; id < profile->location_count; id++)
        wanted[id] = is_holder[profile_real_function(profile, id)];
    return hot_loops_create(request->reading->view, wanted);
}

static bool is_in_subject(const struct listing_request *request, const struct hot_loop *hot)
{
    return subject_has(request->subject,
                       &(struct location){.function = hot->function, .file = hot->loop->file});
}

void print_loop_notes(const struct listing_request *request, const struct hot_loops *hot,
                      struct cost total)
{
    const struct reading *reading = request->reading;
    const struct terminal *terminal = &reading->output.terminal;
    for (const struct hot_loop *next = hot->list; next < hot->list + hot->count; next++) {
        if (!is_in_subject(request, next) || cost_share(cost_with_calls(next), total) < least_share)
            continue;
        g_autofree char *text =
            describe_diagnosis(reading->profile, diagnose_loop(reading->profile, next->loop));
        g_autofree char *name = describe_loop(reading->profile, next->loop);
        if (!text || !*text)
            continue;
        terminal_print(terminal, STYLE_BOLD, "\nLoop %s", name);
        terminal_print(terminal, STYLE_PLAIN, ", self %s\n%*s",
                       format_cost(&reading->view->measure, next->self).text, INDENT, "");
        terminal_wrap(terminal, STYLE_PLAIN, INDENT, text);
    }
}

json_t *loop_notes_json(const struct listing_request *request)
{
    const struct reading *reading = request->reading;
    OWNED(hot_loops) *hot = find_subject_loops(request);
    json_t *list = json_array();
    for (const struct hot_loop *next = hot->list; next < hot->list + hot->count; next++) {
        if (!is_in_subject(request, next))
            continue;
        const struct diagnosis *diagnosis = diagnose_loop(reading->profile, next->loop);
        g_autofree char *text = describe_diagnosis(reading->profile, diagnosis);
        g_autofree char *name = describe_loop(reading->profile, next->loop);
        json_array_append_new(list,
                              json_pack("{so so so so}", "loop", json_text(name), "self",
                                        json_cost(&reading->view->measure, next->self), "diagnosis",
                                        json_text(text), "accesses", accesses_json(diagnosis)));
    }
    return list;
}

char *describe_access_at(const struct profile *profile, const struct hot_loops *hot,
                         uint32_t module, uint64_t address)
{
    uint32_t loop = loops_at(hot->loops, module, address);
    const struct diagnosis *diagnosis =
        loop == NO_ID ? NULL : diagnose_loop(profile, &hot->loops->loops[loop]);
    for (uint32_t index = 0; diagnosis && index < diagnosis->access_count; index++) {
        if (diagnosis->accesses[index].address == address)
            return describe_walk(&diagnosis->accesses[index]);
    }
    return NULL;
}
