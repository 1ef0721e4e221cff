/* Decides what is worth saving. docs/reference/symbols.md states the budgets. */
#include "profile/naming/batch.h"
#include "support/array.h"

enum {
    LEAST_CODE = 384 << 10,
    MOST_CODE = 1536 << 10,
    COUNTED_CODE = 64 << 20, /* Flops and loops need all the code that ran. */
    SAMPLES_OF_A_LONG_RUN = 30000,
};

static const double caller_heat = 1.0 / 32;
static const double notable_heat = 1e-4;

static double weigh_stacks(struct batch *batch)
{
    const struct profile *profile = batch->profile;
    const struct costs *costs = &profile->stack_costs;
    g_autofree double *weights = g_new0(double, profile->node_count);
    g_autofree uint64_t *samples = g_new0(uint64_t, profile->node_count);
    /* Code that waits is worth keeping too. */
    uint32_t wall = profile_find_metric(profile, "wall");
    double total = 0;
    for (size_t row = 0; row < costs->count; row++) {
        double weight = (double)costs_value(costs, row, 0) +
                        (wall == NO_ID ? 0 : (double)costs_value(costs, row, wall));
        weights[costs->items[row]] += weight;
        samples[costs->items[row]] += costs->tallies[row];
        total += weight;
    }
    for (uint32_t node = 0; node < profile->node_count; node++)
        batch->heat[profile->nodes[node].location] += weights[node];
    batch->calls = g_new(struct seen_call, profile->node_count);
    for (uint32_t node = profile->node_count; node-- > 0;) {
        uint32_t parent = profile->nodes[node].parent;
        if (parent == NO_ID)
            continue;
        uint32_t site = profile->nodes[parent].location;
        batch->calls[batch->call_count++] =
            (struct seen_call){site, profile->nodes[node].location, samples[node]};
        batch->heat[site] += caller_heat * weights[node];
        weights[parent] += weights[node];
        samples[parent] += samples[node];
    }
    return total;
}

static double weigh_counts(struct batch *batch)
{
    const struct profile *profile = batch->profile;
    double total = 0;
    for (size_t row = 0; row < profile->self_costs.count; row++) {
        double weight = (double)costs_value(&profile->self_costs, row, 0);
        batch->heat[profile->self_costs.items[row]] += weight;
        total += weight;
    }
    batch->call_count = profile->edge_count;
    batch->calls = g_new(struct seen_call, profile->edge_count);
    for (uint32_t edge = 0; edge < profile->edge_count; edge++)
        batch->calls[edge] =
            (struct seen_call){profile->edges[edge].site, profile->edges[edge].target, 0};
    for (size_t row = 0; row < profile->call_costs.count; row++) {
        struct seen_call *call = &batch->calls[profile->call_costs.items[row]];
        call->tally += profile->call_costs.tallies[row];
        batch->heat[call->site] += caller_heat * (double)costs_value(&profile->call_costs, row, 0);
    }
    return total;
}

void weigh_locations(struct batch *batch)
{
    double total = profile_is_sampled(batch->profile) ? weigh_stacks(batch) : weigh_counts(batch);
    for (uint32_t location = 0; total > 0 && location < batch->location_count; location++)
        batch->heat[location] /= total;
}

uint64_t scaled_budget(const struct profile *profile, uint64_t least, uint64_t most)
{
    if (!profile_is_sampled(profile))
        return most;
    uint64_t samples = 0;
    for (uint32_t process = 0; process < profile->process_count; process++)
        samples += profile->processes[process].samples;
    return least + (most - least) * MIN(samples, SAMPLES_OF_A_LONG_RUN) / SAMPLES_OF_A_LONG_RUN;
}

struct candidate {
    double heat;
    uint64_t size;
    enum detail *detail;
};

static int hottest_first(const void *left, const void *right)
{
    return compare_values(((const struct candidate *)right)->heat,
                          ((const struct candidate *)left)->heat);
}

static void add_candidates(GArray *candidates, const struct batch *batch, struct module_job *job)
{
    job->details = g_new0(enum detail, job->fresh->extent_count);
    uint32_t next = 0;
    for (uint32_t index = 0; index < job->fresh->extent_count; index++) {
        const struct map_extent *extent = &job->fresh->extents[index];
        struct candidate candidate = {0, extent->end - extent->start, &job->details[index]};
        for (; next < job->wanted_count && job->wanted[next].address < extent->end; next++)
            candidate.heat += batch->heat[job->wanted[next].owner];
        g_array_append_val(candidates, candidate);
    }
}

static bool spend(uint64_t *budget, uint64_t size)
{
    if (size > *budget)
        return false;
    *budget -= size;
    return true;
}

void choose_details(struct batch *batch)
{
    g_autoptr(GArray) candidates = g_array_new(false, false, sizeof(struct candidate));
    for (unsigned index = 0; index < batch->jobs->len; index++) {
        struct module_job *job = batch->jobs->pdata[index];
        if (job->fresh)
            add_candidates(candidates, batch, job);
    }
    g_array_sort(candidates, hottest_first);
    bool is_counted = !profile_is_sampled(batch->profile);
    uint64_t detailed_left =
        is_counted ? LEAST_CODE : scaled_budget(batch->profile, LEAST_CODE, MOST_CODE);
    uint64_t plain_left = is_counted ? COUNTED_CODE : 0;
    for (unsigned index = 0; index < candidates->len; index++) {
        const struct candidate *candidate = &g_array_index(candidates, struct candidate, index);
        if ((!is_counted || candidate->heat >= notable_heat) &&
            spend(&detailed_left, candidate->size))
            *candidate->detail = DETAIL_CALLS;
        else if (spend(&plain_left, candidate->size))
            *candidate->detail = DETAIL_CODE;
    }
}
