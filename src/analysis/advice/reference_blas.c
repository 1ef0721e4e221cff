/* The reference BLAS does its arithmetic in dgemm itself. A tuned library only checks arguments
 * there, and passes the work to kernels with other names. */
#include <string.h>

#include "analysis/advice/advisor.h"

static bool is_blas_routine(const char *name)
{
    static const char *const operations[] = {
        "gemm", "symm", "hemm", "syrk", "herk", "syr2k", "her2k", "trmm", "trsm", "gemv", "symv",
        "hemv", "trmv", "trsv", "ger",  "gerc", "geru",  "axpy",  "dot",  "dotc", "dotu", NULL};
    return *name && strchr("sdcz", *name) && g_strv_contains(operations, name + 1);
}

void advise_on_reference_blas(struct advisor *advisor)
{
    const struct profile *profile = advisor->profile;
    struct cost sum = {0};
    uint32_t costliest = NO_ID;
    for (uint32_t id = 0; id < advisor->hot->loops->count; id++) {
        const struct loop *loop = &advisor->hot->loops->loops[id];
        uint32_t function = profile_real_function(profile, loop->location);
        if (loop->scalar_count + loop->vector_count == 0 ||
            !is_blas_routine(profile->functions[function].name))
            continue;
        cost_add(&sum, advisor->hot->self_costs[id]);
        advisor->has_better_remedy[function] = true;
        if (costliest == NO_ID ||
            advisor->holder_costs[function].amount > advisor->holder_costs[costliest].amount)
            costliest = function;
    }
    if (costliest == NO_ID || !is_worth_advice(advisor, sum))
        return;
    const struct function *function = &profile->functions[costliest];
    add_finding(
        advisor,
        (struct finding){
            .kind = "reference-blas",
            .function = costliest,
            .file = function->file,
            .line = function->line,
            .cost = sum,
            .saving = {0.5, 0.95},
            .title = g_strdup("The reference BLAS is in use"),
            .evidence = g_strdup_printf("%s goes to the plain loops of %s and its kin in %s.",
                                        describe_cost(advisor, sum).text, function->name,
                                        profile->modules[function->module].path),
            .remedy = g_strdup("Link a tuned BLAS instead: OpenBLAS (-lopenblas), BLIS or "
                               "MKL. Products of large matrices often run ten times "
                               "faster. The last digits can change.")});
}
