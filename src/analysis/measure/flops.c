#include "analysis/measure/flops.h"

#include "analysis/measure/executions.h"
#include "profile/naming/code.h"
#include "support/error.h"
#include "symbols/arithmetic.h"

struct decoding {
    bool is_decoded;
    bool lacks_code;
    bool is_vector;
    uint8_t operations;
    uint8_t step; /* To the instruction that must run next; 0 if that is not certain. */
};

bool is_flops_metric(const char *name)
{
    return name && (g_ascii_strcasecmp(name, METRIC_FLOPS) == 0 ||
                    g_ascii_strcasecmp(name, METRIC_VECTOR_FLOPS) == 0);
}

bool flops_are_derivable(const struct profile *profile)
{
    return profile_find_metric(profile, METRIC_FLOPS) == NO_ID &&
           profile->metric_count + 2 <= METRIC_LIMIT && instruction_executions(profile);
}

static struct decoding decode(const struct profile *profile, uint32_t id)
{
    const struct location *location = &profile->locations[id];
    struct code_reader reader = {profile_code(profile, location->module, location->address),
                                 location->address};
    struct instruction instruction;
    if (!instruction_read(&reader, &instruction))
        return (struct decoding){.is_decoded = true, .lacks_code = true};
    struct arithmetic arithmetic = instruction_arithmetic(&instruction);
    return (struct decoding){.is_decoded = true,
                             .is_vector = arithmetic.vector_bits > 0,
                             .operations = (uint8_t)arithmetic.operations,
                             .step = instruction.flow == FLOW_NEXT ? instruction.size : 0};
}

/* Callgrind's files name their binaries only by path. In another build than the one that ran,
 * instructions do not end where the next counted ones start. */
static void distrust_other_builds(const struct profile *profile, struct decoding *decodings)
{
    enum {
        MISFITS_ALLOWED = 2 /* Counting may stop anywhere. */
    };
    const struct location *locations = profile->locations;
    struct id_map counted = {0};
    for (uint32_t id = 0; id < profile->location_count; id++)
        id_map_intern(&counted, address_key(locations[id].module, locations[id].address), id);
    g_autofree uint32_t *misfits = g_new0(uint32_t, profile->function_count);
    for (uint32_t id = 0; id < profile->location_count; id++) {
        uint64_t next = locations[id].address + decodings[id].step;
        misfits[locations[id].function] +=
            id_map_find(&counted, address_key(locations[id].module, next)) == NO_ID;
    }
    id_map_deinit(&counted);
    for (uint32_t id = 0; id < profile->location_count; id++) {
        if (misfits[locations[id].function] > MISFITS_ALLOWED)
            decodings[id] = (struct decoding){.is_decoded = true, .lacks_code = true};
    }
}

bool flops_derive(struct profile *profile, GError **error)
{
    struct costs *costs = &profile->self_costs;
    const uint64_t *executions = instruction_executions(profile);
    g_autofree struct decoding *decodings = g_new0(struct decoding, profile->location_count);
    for (size_t row = 0; row < costs->count; row++) {
        if (!decodings[costs->items[row]].is_decoded)
            decodings[costs->items[row]] = decode(profile, costs->items[row]);
    }
    if (!profile_is_exact(profile))
        distrust_other_builds(profile, decodings);

    uint64_t total = 0, unread = 0, most_unread = 0;
    const char *missing = NULL;
    for (size_t row = 0; row < costs->count; row++) {
        const struct location *location = &profile->locations[costs->items[row]];
        total += executions[row];
        /* Callgrind gives no object for PLT stubs, which do no arithmetic. */
        if (!decodings[costs->items[row]].lacks_code || !profile->modules[location->module].path)
            continue;
        unread += executions[row];
        if (executions[row] > most_unread) {
            most_unread = executions[row];
            missing = profile->modules[location->module].path;
        }
    }
    if (unread > total / 2) {
        return fail(error,
                    "floating-point operations cannot be counted: the code of %s is missing or has "
                    "changed.\n"
                    "Put back the binary that ran, or record again: sonde record --exact PROGRAM",
                    missing);
    }
    if (unread > 0) {
        profile_add_note(profile, true,
                         "Flops leaves out %.2g%% of the instructions: their code, as in %s, is "
                         "missing or has changed.",
                         100 * (double)unread / (double)total, missing);
    }

    uint32_t all = profile_intern_metric(profile, METRIC_FLOPS, "operations");
    uint32_t vector = profile_intern_metric(profile, METRIC_VECTOR_FLOPS, "operations");
    /* The engine counted them by context. */
    uint64_t **columns = profile->stack_costs.values;
    columns[all] = g_steal_pointer(&columns[FLOPS_COLUMN]);
    columns[vector] = g_steal_pointer(&columns[VECTOR_FLOPS_COLUMN]);
    for (size_t row = 0; row < costs->count; row++) {
        const struct decoding *decoding = &decodings[costs->items[row]];
        uint64_t operations = decoding->operations * executions[row];
        operations -= MIN(operations, costs_value(costs, row, MASKED_COLUMN));
        costs_add(costs, row, all, operations);
        if (decoding->is_vector)
            costs_add(costs, row, vector, operations);
    }
    return true;
}
