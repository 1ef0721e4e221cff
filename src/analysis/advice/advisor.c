#include "analysis/advice/advisor.h"

#include <math.h>
#include <string.h>

#include "analysis/view/own_code.h"
#include "support/array.h"

enum {
    LEAST_SAMPLES = 10
};

static const double least_share = 0.005;

bool is_worth_advice(const struct advisor *advisor, struct cost cost)
{
    return cost_share(cost, advisor->view->total) >= least_share &&
           (!advisor->view->measure.is_sampled || cost.basis >= LEAST_SAMPLES);
}

void add_finding(struct advisor *advisor, struct finding finding)
{
    uint64_t whole = MAX(finding.thread_time, finding.cost.amount);
    advisor->advice->whole = MAX(advisor->advice->whole, whole);
    array_append(advisor->advice->findings, advisor->advice->finding_count, finding);
}

void finding_deinit(struct finding *finding)
{
    g_free(finding->title);
    g_free(finding->evidence);
    g_free(finding->remedy);
}

struct number_text format_gain(struct range gain)
{
    struct number_text text = {""};
    long least = lround(100 * gain.least), most = MAX(lround(100 * gain.most), 1);
    if (gain.most > 0 && least == 0)
        g_snprintf(text.text, sizeof text.text, "up to %ld%%", most);
    else if (gain.most > 0 && least == most)
        g_snprintf(text.text, sizeof text.text, "about %ld%%", most);
    else if (gain.most > 0)
        g_snprintf(text.text, sizeof text.text, "%ld to %ld%%", least, most);
    return text;
}

struct finding finding_at_frame(const struct advisor *advisor, uint32_t frame)
{
    const struct frame *frames = advisor->view->frames;
    while (frame != NO_ID && !is_own_function(advisor->profile, frames[frame].function))
        frame = frames[frame].parent;
    return frame == NO_ID ? whole_run_finding : finding_at(advisor, frames[frame].location);
}

struct finding finding_at(const struct advisor *advisor, uint32_t location)
{
    const struct location *place = &advisor->profile->locations[location];
    return (struct finding){.function = place->function, .file = place->file, .line = place->line};
}

void point_at_function(struct finding *finding, const struct profile *profile, uint32_t function)
{
    finding->function = function;
    finding->file = profile->functions[function].file;
    finding->line = profile->functions[function].line;
}

bool has_finding(const struct advisor *advisor, const char *kind, const struct finding *place)
{
    const struct advice *advice = advisor->advice;
    for (uint32_t index = 0; index < advice->finding_count; index++) {
        const struct finding *earlier = &advice->findings[index];
        if (strcmp(earlier->kind, kind) == 0 && earlier->function == place->function &&
            (place->line == 0 || (earlier->file == place->file && earlier->line == place->line)))
            return true;
    }
    return false;
}

struct number_text describe_cost(const struct advisor *advisor, struct cost cost)
{
    const struct measure *measure = &advisor->view->measure;
    if (measure->is_time)
        return format_nanoseconds(cost.amount);
    struct number_text text;
    g_snprintf(text.text, sizeof text.text, "%s %s", format_short_count(cost.amount).text,
               strcmp(measure->name, "Ir") == 0 ? "instructions" : measure->name);
    return text;
}
