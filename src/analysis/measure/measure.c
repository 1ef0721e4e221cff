#include "analysis/measure/measure.h"

#include <math.h>
#include <string.h>

#include "analysis/measure/burst_error.h"
#include "analysis/measure/flops.h"
#include "profile/bursts.h"
#include "profile/loading/load_io.h"
#include "profile/loading/load_memory.h"
#include "support/error.h"

struct named_term {
    const char *metric;
    uint32_t weight;
};

/* It exists where the first term's metric does; other terms count where they exist. */
struct derivation {
    const char *name;
    const char *unit;
    struct named_term amount[TERM_LIMIT];
    struct named_term basis[TERM_LIMIT];
};

/* L1m, LLm, Bm and CEst are KCachegrind's, and the rates are those that Cachegrind prints. */
static const struct derivation derivations[] = {
    {"L1m", "misses", {{"I1mr", 1}, {"D1mr", 1}, {"D1mw", 1}}, {{0}}},
    {"LLm", "misses", {{"ILmr", 1}, {"DLmr", 1}, {"DLmw", 1}}, {{0}}},
    {"Bm", "mispredictions", {{"Bcm", 1}, {"Bim", 1}}, {{0}}},
    {"CEst",
     "cycles",
     {{"D1mr", 10},
      {"D1mw", 10},
      {"I1mr", 10},
      {"ILmr", 100},
      {"DLmr", 100},
      {"DLmw", 100},
      {"Ir", 1},
      {"Bcm", 10},
      {"Bim", 10},
      {"Ge", 20}},
     {{0}}},
    {"CEst", "cycles", {{"Bcm", 10}, {"Bim", 10}, {"Ir", 1}, {"Ge", 20}}, {{0}}},
    {"I1rate", "ratio", {{"I1mr", 1}}, {{"Ir", 1}}},
    {"D1rate", "ratio", {{"D1mr", 1}, {"D1mw", 1}}, {{"Dr", 1}, {"Dw", 1}}},
    {"LLrate", "ratio", {{"DLmr", 1}, {"DLmw", 1}, {"ILmr", 1}}, {{"Ir", 1}, {"Dr", 1}, {"Dw", 1}}},
    {"DLrate", "ratio", {{"DLmr", 1}, {"DLmw", 1}}, {{"Dr", 1}, {"Dw", 1}}},
    {"Brate", "ratio", {{"Bcm", 1}, {"Bim", 1}}, {{"Bc", 1}, {"Bi", 1}}},
};

static const char *const descriptions[][2] = {
    {"cpu", "processor time"},
    {"wall", "time, running or blocked"},
    {"peak", "live at the heap's peak"},
    {"allocated", "allocated in all"},
    {"allocations", "calls that allocate"},
    {"temporaries", "blocks freed at once"},
    {"unfreed", "never freed"},
    {"bytes_read", "read from files"},
    {"bytes_written", "written to files"},
    {"io_calls", "system calls on files"},
    {"io_time", "time in calls on files"},
    {"Ir", "instructions"},
    {"Dr", "data reads"},
    {"Dw", "data writes"},
    {"I1mr", "L1 instruction misses"},
    {"D1mr", "L1 read misses"},
    {"D1mw", "L1 write misses"},
    {"ILmr", "last-level instruction misses"},
    {"DLmr", "last-level read misses"},
    {"DLmw", "last-level write misses"},
    {"L2m", "middle-level misses"},
    {"D1wb", "L1 write-backs"},
    {"L2wb", "middle-level write-backs"},
    {"LLwb", "last-level write-backs"},
    {"Bc", "conditional branches"},
    {"Bcm", "mispredicted conditional branches"},
    {"Bi", "indirect branches"},
    {"Bim", "mispredicted indirect branches"},
    {"Ge", "locked instructions"},
    {"Flops", "floating-point operations"},
    {"VecFlops", "vector floating-point operations"},
    {"L1m", "L1 misses"},
    {"LLm", "last-level misses"},
    {"Bm", "mispredicted branches"},
    {"CEst", "estimated cycles"},
    {"I1rate", "L1 misses per instruction"},
    {"D1rate", "L1 misses per data access"},
    {"LLrate", "last-level misses per access"},
    {"DLrate", "last-level misses per data access"},
    {"Brate", "mispredictions per branch"},
};

const char *metric_description(const char *name)
{
    for (size_t index = 0; index < G_N_ELEMENTS(descriptions); index++) {
        if (strcmp(descriptions[index][0], name) == 0)
            return descriptions[index][1];
    }
    return NULL;
}

static struct weighted_sum resolve_terms(const struct profile *profile,
                                         const struct named_term *terms)
{
    struct weighted_sum sum = {0};
    for (; terms->metric; terms++) {
        uint32_t metric = profile_find_metric(profile, terms->metric);
        if (metric != NO_ID) {
            sum.terms[sum.count].metric = metric;
            sum.terms[sum.count++].weight = terms->weight;
        }
    }
    return sum;
}

static const struct derivation *find_derivation(const struct profile *profile, const char *name)
{
    for (size_t index = 0; index < G_N_ELEMENTS(derivations); index++) {
        const struct derivation *derivation = &derivations[index];
        if (strcmp(derivation->name, name) == 0 &&
            profile_find_metric(profile, derivation->amount[0].metric) != NO_ID)
            return derivation;
    }
    return NULL;
}

GPtrArray *measure_names(const struct profile *profile)
{
    GPtrArray *names = g_ptr_array_new();
    for (uint32_t metric = 0; metric < profile->metric_count; metric++) {
        if (!profile->metrics[metric].is_miscounted &&
            !metric_is_auxiliary(&profile->metrics[metric]))
            g_ptr_array_add(names, (void *)profile->metrics[metric].name);
    }
    for (size_t index = 0; index < G_N_ELEMENTS(derivations); index++) {
        const char *name = derivations[index].name;
        if (find_derivation(profile, name) == &derivations[index] &&
            profile_find_metric(profile, name) == NO_ID)
            g_ptr_array_add(names, (void *)name);
    }
    /* Callgrind's files have them too, but only on request: they do not bring their code. */
    if (profile_is_exact(profile) && flops_are_derivable(profile)) {
        g_ptr_array_add(names, METRIC_FLOPS);
        g_ptr_array_add(names, METRIC_VECTOR_FLOPS);
    }
    return names;
}

static const char *how_to_get(const char *name)
{
    if (strcmp(name, "cpu") == 0 || strcmp(name, "wall") == 0)
        return "\nTime comes from: sonde record PROGRAM";
    if (strcmp(name, "Ir") == 0 || g_str_has_suffix(name, "Flops"))
        return "\nCounts come from: sonde record --exact PROGRAM";
    if (is_heap_metric(name))
        return "\nThe heap comes from: sonde record --memory PROGRAM";
    if (is_io_metric(name))
        return "\nOperations on files come from: sonde record --io PROGRAM";
    if (!metric_description(name) || strcmp(name, "Ge") == 0)
        return "";
    if (strcmp(name, "L2m") == 0 || g_str_has_suffix(name, "wb"))
        return "\nIt comes from: sonde record --roofline PROGRAM";
    return name[0] == 'B' ? "\nBranch events come from: sonde record --branches PROGRAM"
                          : "\nCache events come from: sonde record --cache PROGRAM";
}

/* The profile's own spelling of `name`, or NULL. */
static const char *find_name(const GPtrArray *names, const char *name)
{
    const char *found = NULL;
    for (unsigned index = 0; index < names->len; index++) {
        if (strcmp(names->pdata[index], name) == 0)
            return names->pdata[index];
        if (g_ascii_strcasecmp(names->pdata[index], name) == 0)
            found = names->pdata[index];
    }
    return found;
}

bool measure_find(struct measure *measure, const struct profile *profile, const char *name,
                  GError **error)
{
    g_autoptr(GPtrArray) names = measure_names(profile);
    if (names->len == 0)
        return fail(error, "the profile is empty: it holds no metric.\nRecord it again.");
    const char *known = name ? find_name(names, name) : names->pdata[0];
    uint32_t hidden = known ? NO_ID : profile_find_metric(profile, name);
    if (hidden != NO_ID && profile->metrics[hidden].is_miscounted)
        return fail(error,
                    "%s cannot be shown, as its counter did not run all the time.\nSee the warning "
                    "in: sonde info",
                    name);
    if (!known) {
        g_ptr_array_add(names, NULL);
        g_autofree char *list = g_strjoinv(", ", (char **)names->pdata);
        return fail(error, "this profile has no metric '%s'; it has %s.%s", name, list,
                    how_to_get(name));
    }

    *measure = (struct measure){.name = known};
    uint32_t metric = profile_find_metric(profile, known);
    if (metric == NO_ID && is_flops_metric(known))
        return fail(error, "%s could not be counted for this profile.", known);
    if (metric != NO_ID) {
        measure->is_sampled = profile->metrics[metric].kind == METRIC_SAMPLED;
        measure->unit = profile->metrics[metric].unit;
        measure->is_time = profile->metrics[metric].is_time;
        measure->is_bytes = strcmp(measure->unit, UNIT_BYTES) == 0;
        measure->amount = (struct weighted_sum){1, {{metric, 1}}};
        measure_add_errors(measure, profile);
        return true;
    }
    const struct derivation *derivation = find_derivation(profile, known);
    measure->unit = derivation->unit;
    measure->is_rate = derivation->basis[0].metric != NULL;
    measure->amount = resolve_terms(profile, derivation->amount);
    measure->basis = resolve_terms(profile, derivation->basis);
    measure_add_errors(measure, profile);
    return true;
}

double measure_value(const struct measure *measure, struct cost cost)
{
    /* An estimate of misses can exceed the accesses. */
    if (measure->is_rate && is_from_bursts(measure))
        cost.amount = MIN(cost.amount, cost.basis);
    if (measure->is_rate)
        return cost.basis ? (double)cost.amount / (double)cost.basis : NAN;
    return measure->is_time ? (double)cost.amount / 1e9 : (double)cost.amount;
}

struct number_text format_cost(const struct measure *measure, struct cost cost)
{
    if (measure->is_rate)
        return cost.basis ? format_share(measure_value(measure, cost)) : (struct number_text){""};
    if (measure->is_bytes)
        return format_bytes(cost.amount);
    return measure->is_time ? format_nanoseconds(cost.amount) : format_short_count(cost.amount);
}
