/* A function that allocates and frees memory over and over. */
#include "analysis/advice/compilers.h"
#include "analysis/advice/library_calls.h"

void advise_on_allocation(struct advisor *advisor)
{
    g_autoptr(GArray) calls = find_library_calls(advisor, is_allocator, OWNER_CPP_LIBRARY);
    for (unsigned index = 0; index < calls->len; index++) {
        struct library_call *call = library_call_at(calls, index);
        struct finding place = finding_at_call(advisor, call);
        if (has_finding(advisor, "array-temporary", &place))
            call->cost = (struct cost){0};
    }
    group_library_calls(advisor, calls, BY_FUNCTION);
    for (unsigned index = 0; index < calls->len; index++) {
        const struct library_call *call = library_call_at(calls, index);
        if (!is_worth_advice(advisor, call->cost) || !is_repeated(advisor, call))
            continue;
        g_autofree char *cost = describe_calls(advisor, call, "allocate and free memory");
        bool is_fortran =
            build_of(advisor->profile, advisor->view->frames[call->site].location).is_fortran;
        struct finding finding = finding_at_call(advisor, call);
        finding.kind = "allocation";
        finding.title = g_strdup("Memory is allocated in a hot loop");
        finding.evidence = g_strdup_printf("%s in this function.", cost);
        finding.remedy = g_strconcat(
            "Allocate once, outside the loop, and reuse the memory. ",
            is_fortran ? "Automatic arrays are allocated too, unless they go on the stack "
                         "(gfortran: -fstack-arrays)."
                       : "In C++, keep containers across iterations, and reserve their size.",
            NULL);
        add_finding(advisor, finding);
    }
}
