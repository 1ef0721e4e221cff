#include "profile/loading/mixed_options.h"

#include "profile/loading/job_summary.h"
#include "recording/bursts.h"

#define ATTACHMENT "options"

/* The hooks of each write records from the image's start on. */
static const struct {
    unsigned family;
    const char *option;
} hooks[] = {{RECORD_FAMILY_MEMORY, "--memory"},
             {RECORD_FAMILY_IO, "--io"},
             {RECORD_FAMILY_LOCKS, "--locks"}};

/* Sets of bits: by the profile's metric ids, and by the index in `hooks`. */
struct options {
    uint64_t metrics;
    unsigned hooks;
};

/* A whole simulation lacks these because it has no error. */
static bool is_error_of_bursts(const char *metric)
{
    return g_str_has_suffix(metric, VARIANCE_ENDING) || g_str_has_suffix(metric, DOUBT_ENDING) ||
           g_str_equal(metric, METRIC_WITHIN_BURSTS) || g_str_equal(metric, METRIC_BETWEEN_BURSTS);
}

static struct options options_of(const struct image *image)
{
    struct options options = {0};
    for (uint32_t index = 0; index < image->metric_count; index++) {
        if (!is_error_of_bursts(image->profile->metrics[image->metrics[index]].name))
            options.metrics |= UINT64_C(1) << image->metrics[index];
    }
    for (unsigned index = 0; index < G_N_ELEMENTS(hooks); index++) {
        if (image->family_state[hooks[index].family / RECORD_FAMILY_SIZE])
            options.hooks |= 1U << index;
    }
    return options;
}

static void warn(struct profile *profile, const char *what)
{
    profile_add_note(profile, true,
                     "Only some of these processes were recorded with %s, so those figures leave "
                     "the others out.",
                     what);
}

void image_compare_options(const struct image *image)
{
    struct profile *profile = image->profile;
    /* A summary keeps the hooks' records of only a few ranks. */
    if (image->metric_count == 0 || profile->cut.reads_only_periods || profile_summary(profile))
        return;
    struct options own = options_of(image);
    const struct options *first = profile_attachment(profile, ATTACHMENT);
    if (!first) {
        profile_attach(profile, ATTACHMENT, g_memdup2(&own, sizeof own), g_free);
        return;
    }
    for (unsigned index = 0; index < G_N_ELEMENTS(hooks); index++) {
        if ((own.hooks ^ first->hooks) >> index & 1)
            warn(profile, hooks[index].option);
    }
    if (own.metrics == first->metrics)
        return;
    g_autoptr(GString) names = g_string_new(NULL);
    for (uint32_t id = 0; id < profile->metric_count; id++) {
        if ((own.metrics ^ first->metrics) >> id & 1)
            g_string_append_printf(names, "%s%s", names->len ? ", " : "",
                                   profile->metrics[id].name);
    }
    warn(profile, names->str);
}
