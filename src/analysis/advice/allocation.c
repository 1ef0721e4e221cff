/* A function that spends its time allocating and freeing memory. */
#include <string.h>

#include "analysis/advice/compilers.h"
#include "analysis/advice/library_calls.h"
#include "symbols/routines.h"

/* The finding about page faults may stand one function up, if this one only wraps the allocator. */
static bool has_other_finding(const struct advisor *advisor, const struct library_call *call)
{
    const struct frame *frames = advisor->view->frames;
    struct finding place = finding_at_call(advisor, call);
    uint32_t frame = call->site;
    while (frames[frame].location != call->blamed)
        frame = frames[frame].parent;
    return has_finding(advisor, "array-temporary", &place) ||
           has_finding(advisor, "page-faults", &(struct finding){.function = place.function}) ||
           has_finding(advisor, "page-faults",
                       &(struct finding){
                           .function = finding_at_frame(advisor, frames[frame].parent).function});
}

/* Whether a library function on the way to the allocator has `word` in its name. */
static bool passes_through(const struct advisor *advisor, const struct library_call *call,
                           const char *word)
{
    const struct view *view = advisor->view;
    for (uint32_t id = call->site; view->frames[id].location != call->blamed;
         id = view->frames[id].parent) {
        if (strstr(advisor->profile->functions[view->frames[id].function].name, word))
            return true;
    }
    return false;
}

static const char *choose_remedy(const struct advisor *advisor, const struct library_call *call)
{
    if (passes_through(advisor, call, "_node<"))
        return "A map, set or list allocates each element by itself. Keep them in a std::vector "
               "instead: indexed by the key if that is a small number, or else sorted.";
    if (passes_through(advisor, call, "Eigen::"))
        return "Give small matrices a fixed size (Matrix<double, 2, 4>), declare the others "
               "outside the loop, and write a.noalias() += b*c, which needs no temporary.";
    if (build_of(advisor->profile, advisor->view->frames[call->site].location).is_fortran)
        return "Allocate once, outside the loop, and reuse the memory. Automatic arrays are "
               "allocated too, so pass work arrays in.";
    return "Allocate once, outside the loop, and reuse the memory. In C++, keep containers across "
           "iterations, and reserve their size.";
}

/* Memory is often freed elsewhere: at a closing brace, or by the caller. So all freeing is shared
 * out among the calls that allocate, and the finding stands at one of those. */
static void charge_freeing(const struct advisor *advisor, GArray *calls)
{
    struct cost allocating = {0}, freeing = {0};
    for (unsigned index = 0; index < calls->len; index++) {
        struct library_call *call = library_call_at(calls, index);
        bool is_explained = has_other_finding(advisor, call);
        bool frees = is_deallocator(advisor->profile->functions[call->callee].name);
        if (!is_explained)
            cost_add(frees ? &freeing : &allocating, call->cost);
        if (is_explained || frees)
            *call = (struct library_call){0};
    }
    for (unsigned index = 0; index < calls->len; index++) {
        struct cost *cost = &library_call_at(calls, index)->cost;
        double share = cost_share(*cost, allocating);
        cost_add(cost, (struct cost){.amount = scaled_count(freeing.amount, share),
                                     .basis = scaled_count(freeing.basis, share)});
    }
}

void advise_on_allocation(struct advisor *advisor)
{
    g_autoptr(GArray) calls = find_library_calls(advisor, is_allocator, LAYER_CPP_LIBRARY);
    charge_freeing(advisor, calls);
    group_library_calls(advisor, calls, BY_FUNCTION);
    for (unsigned index = 0; index < calls->len; index++) {
        const struct library_call *call = library_call_at(calls, index);
        if (!is_worth_advice(advisor, call->cost) || !is_repeated(advisor, call))
            continue;
        struct finding finding = finding_at_call(advisor, call);
        finding.kind = "allocation";
        finding.saving = (struct range){0.5, 1};
        finding.title = g_strdup("Memory is allocated in a hot loop");
        finding.evidence = g_strdup_printf(
            "Allocating in this function, most of all here, and freeing again take %s.",
            describe_cost(advisor, call->cost).text);
        finding.remedy = g_strdup(choose_remedy(advisor, call));
        add_finding(advisor, finding);
    }
}
