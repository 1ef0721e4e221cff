/* pow with an exponent that multiplications and square roots can do. */
#include <math.h>
#include <string.h>

#include "analysis/advice/compilers.h"
#include "analysis/advice/library_calls.h"
#include "analysis/advice/machine_code.h"
#include "support/array.h"
#include "symbols/names.h"

enum {
    LARGEST_EXPONENT = 8,
    TWELFTHS = 12, /* Every exponent that has a cheaper form is a whole number of them. */
};

/* Not worth reading the machine code for. */
static const double least_call_share = 0.001;

static bool is_pow(const char *name)
{
    return strcmp(name, "pow") == 0 || strcmp(name, "powf") == 0;
}

static void multiply(GString *product, const char *factor)
{
    g_string_append_printf(product, "%s%s", product->len ? "*" : "", factor);
}

/* NULL if there is no cheaper way. */
static char *cheaper_form(double exponent, bool is_fortran)
{
    if (!is_fortran && fabs(exponent - 1.0 / 3) < 1e-7)
        return g_strdup("cbrt(x)");
    double quarters = 4 * fabs(exponent);
    if (quarters != floor(quarters) || quarters < 1 || quarters > 4 * LARGEST_EXPONENT)
        return NULL;
    unsigned whole = (unsigned)quarters / 4;
    GString *form = g_string_new(NULL);
    if (is_fortran && whole > 1)
        g_string_printf(form, "x**%u", whole);
    for (unsigned factor = 0; factor < whole && (!is_fortran || whole == 1); factor++)
        multiply(form, "x");
    if ((unsigned)quarters & 2)
        multiply(form, "sqrt(x)");
    if ((unsigned)quarters & 1)
        multiply(form, "sqrt(sqrt(x))");
    if (exponent < 0 && strchr(form->str, '*'))
        g_string_append_c(g_string_prepend_c(form, '('), ')');
    if (exponent < 0)
        g_string_prepend(form, "1/");
    return g_string_free(form, false);
}

static bool read_exponent(const struct advisor *advisor, const struct library_call *call,
                          struct decoded_function *last, double *exponent)
{
    const struct profile *profile = advisor->profile;
    const struct location *site = view_location(advisor->view, call->site);
    const char *callee = profile->functions[call->callee].name;
    const char *symbol = profile_called_symbol(profile, site->module, site->address);
    g_autoptr(GStringChunk) texts = g_string_chunk_new(64);
    /* After a tail call, the instruction at the site passes some other function's arguments. */
    return symbol && strcmp(readable_name(texts, symbol).name, callee) == 0 &&
           find_constant_exponent(profile, last, site, strcmp(callee, "powf") == 0, exponent);
}

static int in_address_order(const void *left, const void *right, void *view)
{
    const struct location *first = view_location(view, ((const struct library_call *)left)->site);
    const struct location *second = view_location(view, ((const struct library_call *)right)->site);
    return compare_values(first->module, second->module)
               ?: compare_values(first->address, second->address);
}

static void report(struct advisor *advisor, const struct library_call *call)
{
    double exponent = (double)(int32_t)call->variant / TWELFTHS;
    g_autofree char *form = cheaper_form(
        exponent,
        build_of(advisor->profile, advisor->view->frames[call->site].location).is_fortran);
    g_autofree char *calls = describe_calls(advisor, call, "pow");
    struct finding finding = finding_at_call(advisor, call);
    finding.kind = "pow-constant";
    finding.saving = (struct range){0.6, 0.95};
    finding.title = g_strdup_printf("pow with the constant exponent %.4g", exponent);
    finding.evidence = g_strdup_printf("%s, and the code passes %.4g every time.", calls, exponent);
    finding.remedy = g_strdup_printf("Write %s instead, which is several times faster. The last "
                                     "digits of the result can change.",
                                     form);
    add_finding(advisor, finding);
}

void advise_on_constant_powers(struct advisor *advisor)
{
    g_autoptr(GArray) calls = find_library_calls(advisor, is_pow, LAYER_CPP_LIBRARY);
    g_array_sort_with_data(calls, in_address_order, (void *)advisor->view);
    struct decoded_function last = {0};
    for (unsigned index = 0; index < calls->len; index++) {
        struct library_call *call = library_call_at(calls, index);
        double exponent = 0;
        bool is_constant = cost_share(call->cost, advisor->view->total) >= least_call_share &&
                           read_exponent(advisor, call, &last, &exponent);
        g_autofree char *form =
            is_constant
                ? cheaper_form(exponent, build_of(advisor->profile,
                                                  advisor->view->frames[call->site].location)
                                             .is_fortran)
                : NULL;
        if (form)
            call->variant = (uint32_t)lround(exponent * TWELFTHS);
        else
            call->cost = (struct cost){0};
    }
    decoded_function_deinit(&last);
    group_library_calls(advisor, calls, BY_LINE);
    for (unsigned index = 0; index < calls->len; index++) {
        if (is_worth_advice(advisor, library_call_at(calls, index)->cost))
            report(advisor, library_call_at(calls, index));
    }
}
