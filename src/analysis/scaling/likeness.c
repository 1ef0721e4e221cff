#include "analysis/scaling/likeness.h"

#include <math.h>

#include "analysis/scaling/scaling.h"
#include "analysis/view/quality.h"
#include "base/text.h"

/* A solver may need a few more iterations on more ranks. */
static const double tolerated_change = 0.1;

G_GNUC_PRINTF(3, 4)
static void warn(GPtrArray *warnings, const struct scaled_run *run, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_ptr_array_add(warnings, g_strdup_printf("%s: %s", run->view->profile->paths[0], text));
}

static const struct process *lead_of(const struct scaled_run *run)
{
    return &run->view->profile->processes[run->parts.lead];
}

static const char *build_of(const struct scaled_run *run)
{
    const struct profile *profile = run->view->profile;
    for (uint32_t id = 0; id < profile->module_count; id++) {
        if (g_strcmp0(profile->modules[id].path, lead_of(run)->executable) == 0)
            return profile->modules[id].build_id;
    }
    return NULL;
}

static const char *arguments_of(const struct scaled_run *run)
{
    return strchrnul(lead_of(run)->command ?: "", ' ');
}

static void compare_counts(GPtrArray *warnings, const struct scaled_run *run, uint64_t first,
                           uint64_t count, const char *what)
{
    /* With one rank or thread, a program may take a path that has none. */
    if (first > 0 && count > 0 &&
        fabs((double)count - (double)first) > tolerated_change * (double)first + 2)
        warn(warnings, run,
             "A rank ran %s %s times, and %s in the first run. It may have made another number of "
             "steps.",
             what, format_count(count).text, format_count(first).text);
}

/* Small regions, such as those that pack halos, come and go with the neighbours. */
static void compare_regions(GPtrArray *warnings, const struct scaled_run *first,
                            const struct scaled_run *run)
{
    uint32_t body = first->parts.main_region;
    for (uint32_t id = 0; body != NO_ID && id < run->view->profile->function_count; id++) {
        if (run->in_first[id] == body)
            compare_counts(warnings, run, first->parts.functions[body].instances,
                           run->parts.functions[id].instances,
                           first->view->profile->functions[body].name);
    }
}

static void compare_runs(GPtrArray *warnings, const struct scaling *scaling,
                         const struct scaled_run *run)
{
    const struct scaled_run *first = scaling->runs;
    const char *name = text_file_name(lead_of(run)->executable ?: "");
    const char *first_name = text_file_name(lead_of(first)->executable ?: "");
    if (g_strcmp0(build_of(run), build_of(first)) != 0 && strcmp(name, first_name) != 0)
        warn(warnings, run, "It ran %s, and the first run %s.", name, first_name);
    else if (g_strcmp0(build_of(run), build_of(first)) != 0)
        warn(warnings, run, "It ran another build of %s than the first run.", name);
    if (!scaling->is_weak && strcmp(arguments_of(run), arguments_of(first)) != 0)
        warn(warnings, run,
             "Its arguments differ from the first run's. If the problem grows with the processors, "
             "use --weak.");
    if (worker_count(&run->parts) == worker_count(&run[-1].parts) &&
        run->parts.ranks == run[-1].parts.ranks)
        warn(warnings, run,
             "It has as many ranks and threads as %s. To compare those two, use sonde diff.",
             run[-1].view->profile->paths[0]);
    compare_regions(warnings, first, run);
    compare_counts(warnings, run, first->parts.collectives, run->parts.collectives,
                   "MPI's collectives");
}

GPtrArray *likeness_warnings(const struct scaling *scaling)
{
    GPtrArray *warnings = g_ptr_array_new_with_free_func(g_free);
    for (const struct scaled_run *run = scaling->runs; run <= scaling_last(scaling); run++) {
        if (run > scaling->runs)
            compare_runs(warnings, scaling, run);
        if (run->parts.has_other_threads)
            warn(warnings, run,
                 "Its threads are not OpenMP's, so all their waiting counts as imbalance.");
        g_autoptr(GPtrArray) own = view_warnings(run->view);
        for (unsigned index = 0; index < own->len; index++)
            warn(warnings, run, "%s", (const char *)own->pdata[index]);
    }
    return warnings;
}
