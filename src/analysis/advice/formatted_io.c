/* A function that turns numbers into text, or text into numbers, over and over. */
#include <string.h>

#include "analysis/advice/library_calls.h"
#include "support/prefixes.h"

static const double least_conversion_share = 0.1;

static bool converts_text(const char *name)
{
    static const char *const parsers[] = {"strtod", "strtof", "strtold", "atof", "__strtod", NULL};
    return strstr(name, "printf") || strstr(name, "scanf") || has_any_prefix(name, parsers) ||
           (g_str_has_prefix(name, "std::") && strstr(name, "stream") &&
            (strstr(name, "::_M_insert<") || strstr(name, "::_M_extract<") ||
             strstr(name, "::operator<<(int") || strstr(name, "::operator>>(int")));
}

/* gfortran uses the same ones for unformatted statements. */
static bool is_gfortran_transfer(const char *name)
{
    static const char *const entries[] = {"_gfortran_st_write", "_gfortran_st_read",
                                          "_gfortran_transfer_", NULL};
    return has_any_prefix(name, entries);
}

static bool is_formatted_io(const char *name)
{
    static const char *const intel[] = {"for_write_seq_fmt",
                                        "for_write_seq_lis",
                                        "for_write_int_",
                                        "for_read_seq_fmt",
                                        "for_read_seq_lis",
                                        "for_read_int_",
                                        NULL};
    return converts_text(name) || is_gfortran_transfer(name) || has_any_prefix(name, intel);
}

/* What libgfortran spends in conversions for `function`. */
static uint64_t conversion_cost(const struct advisor *advisor, uint32_t function)
{
    const struct view *view = advisor->view;
    uint64_t sum = 0;
    g_autoptr(GArray) calls = find_library_calls(advisor, converts_text, LAYER_RUNTIME);
    for (unsigned index = 0; index < calls->len; index++) {
        const struct library_call *call = library_call_at(calls, index);
        if (view->profile->locations[call->blamed].function == function)
            sum += call->cost.amount;
    }
    return sum;
}

void advise_on_formatted_io(struct advisor *advisor)
{
    g_autoptr(GArray) calls = find_library_calls(advisor, is_formatted_io, LAYER_RUNTIME);
    group_library_calls(advisor, calls, BY_FUNCTION);
    for (unsigned index = 0; index < calls->len; index++) {
        const struct library_call *call = library_call_at(calls, index);
        struct finding finding = finding_at_call(advisor, call);
        if (!is_worth_advice(advisor, call->cost) || !is_repeated(advisor, call))
            continue;
        if (is_gfortran_transfer(advisor->profile->functions[call->callee].name) &&
            (double)conversion_cost(advisor, finding.function) <
                least_conversion_share * (double)call->cost.amount)
            continue;
        g_autofree char *cost = describe_calls(advisor, call, "read or write numbers as text");
        finding.kind = "formatted-io";
        finding.title = g_strdup("Formatted input or output in a hot loop");
        finding.evidence = g_strdup_printf("%s in this function.", cost);
        finding.remedy =
            g_strdup("Transfer whole arrays in binary (form='unformatted', fwrite, HDF5 "
                     "or NetCDF), which also keeps every digit; or do it less often.");
        add_finding(advisor, finding);
    }
}
