/* Hot code that was built without optimisation: one finding for each program or library. */
#include "analysis/advice/advisor.h"
#include "analysis/advice/compilers.h"
#include "analysis/advice/machine_code.h"
#include "analysis/view/own_code.h"

static const double least_function_share = 0.002;

struct module_sum {
    struct cost cost;
    uint32_t function_count;
    uint32_t costliest;
};

/* Only GCC records its flags by default, so the code decides unless the flags contradict it. */
static bool is_unoptimised(const struct profile *profile, uint32_t location)
{
    const struct location *place = &profile->locations[location];
    struct build build = build_of(profile, location);
    g_autofree char *level = build_flag(&build, "-O");
    struct code_extent function;
    return (!level || g_strcmp0(level, "-O0") == 0) &&
           profile_extent_at(profile, place->module, place->address, &function) &&
           looks_unoptimised(profile, &function);
}

static void report(struct advisor *advisor, uint32_t module, const struct module_sum *sum)
{
    const struct profile *profile = advisor->profile;
    const struct function *function = &profile->functions[sum->costliest];
    struct build build = build_of(profile, advisor->holder_locations[sum->costliest]);
    add_finding(
        advisor,
        (struct finding){
            .kind = "unoptimised",
            .function = sum->costliest,
            .file = function->file,
            .line = function->line,
            .cost = sum->cost,
            .saving = {0.3, 0.9},
            .title = g_strdup("Hot code was built without optimisation"),
            .evidence = g_strdup_printf(
                "%s goes to %u function%s of %s that fetch%s every variable from memory%s%s.",
                describe_cost(advisor, sum->cost).text, sum->function_count,
                plural(sum->function_count), profile_module_name(profile, module),
                sum->function_count == 1 ? "es" : "", build.flags ? "; the flags were" : "",
                build.flags ? build.flags : ""),
            .remedy = g_strdup("Build it with -O2 or -O3, and profile again before you change "
                               "anything else. Keep -g: it does not slow the program.")});
}

void advise_on_unoptimised_code(struct advisor *advisor)
{
    const struct profile *profile = advisor->profile;
    g_autofree struct module_sum *sums = g_new0(struct module_sum, profile->module_count);
    for (uint32_t id = 0; id < profile->function_count; id++) {
        struct cost cost = advisor->holder_costs[id];
        uint32_t module = profile->functions[id].module;
        if (cost_share(cost, advisor->view->total) < least_function_share || module == NO_ID ||
            !is_own_function(profile, id) ||
            !is_unoptimised(profile, advisor->holder_locations[id]))
            continue;
        struct module_sum *sum = &sums[module];
        if (sum->function_count++ == 0 ||
            cost.amount > advisor->holder_costs[sum->costliest].amount)
            sum->costliest = id;
        cost_add(&sum->cost, cost);
        advisor->has_better_remedy[id] = true;
    }
    for (uint32_t module = 0; module < profile->module_count; module++) {
        if (is_worth_advice(advisor, sums[module].cost))
            report(advisor, module, &sums[module]);
    }
}
