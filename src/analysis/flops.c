#include "analysis/flops.h"

#include "analysis/executions.h"
#include "profile/code.h"
#include "support/error.h"
#include "symbols/arithmetic.h"

struct verdict {
    bool is_decoded;
    bool lacks_code;
    bool is_vector;
    uint8_t operations;
};

bool flops_are_derivable(const struct profile *profile)
{
    return profile->metric_count + 2 <= METRIC_LIMIT && instruction_executions(profile);
}

static struct verdict decode(const struct profile *profile, const struct location *location)
{
    struct code_reader reader = {profile_code(profile, location->module, location->address),
                                 location->address};
    struct instruction instruction;
    if (!instruction_read(&reader, &instruction))
        return (struct verdict){.is_decoded = true, .lacks_code = true};
    struct arithmetic arithmetic = instruction_arithmetic(&instruction);
    return (struct verdict){.is_decoded = true,
                            .is_vector = arithmetic.vector_bits > 0,
                            .operations = (uint8_t)arithmetic.operations};
}

bool flops_derive(struct profile *profile, GError **error)
{
    struct costs *costs = &profile->self_costs;
    const uint64_t *executions = instruction_executions(profile);
    g_autofree struct verdict *verdicts = g_new0(struct verdict, profile->location_count);
    uint64_t total = 0, unread = 0;
    const char *missing = NULL;
    for (size_t row = 0; row < costs->count; row++) {
        const struct location *location = &profile->locations[costs->items[row]];
        struct verdict *verdict = &verdicts[costs->items[row]];
        if (!verdict->is_decoded)
            *verdict = decode(profile, location);
        total += executions[row];
        /* Callgrind gives no object for PLT stubs, which do no arithmetic. */
        if (verdict->lacks_code && executions[row] && profile->modules[location->module].path) {
            unread += executions[row];
            missing = profile->modules[location->module].path;
        }
    }
    if (unread > total / 2) {
        return fail(error,
                    "floating-point operations cannot be counted: the code of %s is not at hand.\n"
                    "Put back the binary that ran, or record again: sonde record --exact PROGRAM",
                    missing);
    }
    if (unread > 0) {
        profile_add_note(profile, true,
                         "Flops leaves out %.2g%% of the instructions: their code, as in %s, is "
                         "not at hand.",
                         100 * (double)unread / (double)total, missing);
    }

    uint32_t all = profile_intern_metric(profile, METRIC_FLOPS, "operations");
    uint32_t vector = profile_intern_metric(profile, METRIC_VECTOR_FLOPS, "operations");
    for (size_t row = 0; row < costs->count; row++) {
        const struct verdict *verdict = &verdicts[costs->items[row]];
        costs_add(costs, row, all, verdict->operations * executions[row]);
        if (verdict->is_vector)
            costs_add(costs, row, vector, verdict->operations * executions[row]);
    }
    return true;
}
