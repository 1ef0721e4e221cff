/* A loop that calls a function for what a few instructions could do in place. */
#include <string.h>

#include "analysis/advice/loop_rules.h"

#include "support/short_names.h"
#include "symbols/instruction.h"
#include "symbols/names.h"

enum {
    SMALL_FUNCTION = 24 /* Instructions. */
};

static const double least_call_share = 0.05;

static const struct routine {
    const char *names; /* Each between spaces. */
    const char *flag;  /* That does away with the call; or NULL, and then... */
    const char *in_fortran, *in_c;
} routines[] = {
    {" lround lroundf llround llroundf ", NULL,
     "nint calls lround. Write int(x + sign(0.5, x)) instead, with 0.5 of x's kind.",
     "Write (long)(x + copysign(0.5, x)) in place of lround(x)."},
    {" round roundf ", NULL,
     "anint calls round. Write real(int(x + sign(0.5, x))) instead, in x's kind, if x fits an "
     "integer.",
     "Write (double)(int)(x + copysign(0.5, x)) in place of round(x), if x fits an int."},
    {" fmin fminf fmax fmaxf ", NULL, NULL,
     "Write a < b ? a : b in place of fmin, and likewise for fmax, if neither is NaN."},
    {" sqrt sqrtf ", .flag = "-fno-math-errno"},
    {" __muldc3 __mulsc3 __divdc3 __divsc3 ", .flag = "-fcx-limited-range"},
    {" floor floorf ceil ceilf trunc truncf rint rintf nearbyint nearbyintf ",
     .flag = "-march=native"},
};

static const struct routine *routine_named(const char *symbol)
{
    g_autofree char *word = g_strconcat(" ", symbol, " ", NULL);
    for (size_t index = 0; symbol && index < G_N_ELEMENTS(routines); index++) {
        if (strstr(routines[index].names, word))
            return &routines[index];
    }
    return NULL;
}

/* Whether the call goes straight to a short function without loops or calls of its own. */
static bool calls_small_function(const struct profile *profile, uint32_t module, uint64_t address)
{
    struct code_reader reader = {profile_code(profile, module, address), address};
    struct instruction next;
    struct code_extent callee;
    if (!instruction_read(&reader, &next) ||
        !profile_extent_at(profile, module, next.target, &callee))
        return false;
    reader = (struct code_reader){profile_extent_code(profile, &callee), callee.start};
    unsigned count = 0;
    for (; instruction_read(&reader, &next); count++) {
        bool jumps = next.flow == FLOW_JUMP || next.flow == FLOW_BRANCH;
        if (next.flow == FLOW_CALL ||
            (jumps && (next.target <= next.address || next.target >= callee.end)))
            return false;
    }
    return count > 0 && count <= SMALL_FUNCTION;
}

/* NULL if there is none. */
static char *write_remedy(const struct loop_case *subject, const struct loop_call *call,
                          const struct routine *routine)
{
    const struct profile *profile = subject->advisor->profile;
    const struct build *build = &subject->build;
    if (routine && !routine->flag)
        return g_strdup(build->is_fortran ? routine->in_fortran : routine->in_c);
    if (routine) {
        bool is_march = strcmp(routine->flag, "-march=native") == 0;
        const char *wanted[] = {is_march ? NULL : routine->flag, NULL};
        g_autofree char *flags = missing_flags(profile, build, subject->diagnosis, wanted);
        return strstr(flags, routine->flag) ? build_sentence(g_steal_pointer(&flags)) : NULL;
    }
    if (!call->symbol ||
        !calls_small_function(profile, subject->hot->loop->module, call->address) ||
        build_has(build, "-flto"))
        return NULL;
    return g_strdup(build->is_fortran
                        ? "Let the compiler inline the function: put it in the caller's module, or "
                          "build and link both files with -flto."
                        : "Let the compiler inline the function: define it as static inline in a "
                          "header, or build and link both files with -flto.");
}

bool advise_on_cheap_calls(const struct loop_case *subject)
{
    const struct diagnosis *diagnosis = subject->diagnosis;
    if (diagnosis->call_count == 0 || subject->hot->loop->source.line == 0)
        return false;
    const struct loop_call *call = diagnosis->calls;
    const struct routine *routine = routine_named(call->symbol);
    for (uint32_t index = 1; index < diagnosis->call_count; index++) {
        if (routine ? routine_named(diagnosis->calls[index].symbol) != routine
                    : g_strcmp0(diagnosis->calls[index].symbol, call->symbol) != 0)
            return false;
    }
    /* The call that sets errno for sqrt is never made, and has a branch to itself. */
    uint32_t guards = routine && routine->flag && call->is_conditional ? diagnosis->call_count : 0;
    bool frees_vectors = is_scalar_and_could_gain(subject) && diagnosis->branches <= guards &&
                         !may_alias(subject) &&
                         (obstacles_of(diagnosis) & ~OBSTACLE_BRANCH) == OBSTACLE_CALL;
    double call_share = cost_share(subject->hot->calls, cost_with_calls(subject->hot));
    char *remedy = frees_vectors || call_share >= least_call_share
                       ? write_remedy(subject, call, routine)
                       : NULL;
    if (!remedy)
        return false;
    g_autoptr(GStringChunk) texts = g_string_chunk_new(64);
    g_autofree char *name = bare_function_name(readable_name(texts, call->symbol).name);
    const char *title =
        frees_vectors ? "A call keeps a loop scalar" : "A hot loop makes a call for little work";
    struct finding finding =
        guards ? loop_finding(subject, title,
                              "It holds a call to %s for rare cases, such as errors.", name)
               : loop_finding(subject, title,
                              "Its calls to %s take %s of that, besides the cost of making them.",
                              name, format_share(call_share).text);
    finding.saving = frees_vectors ? (struct range){0.2, 0.8}
                                   : (struct range){0.7 * call_share, MIN(call_share + 0.2, 0.9)};
    add_scalar_loop(subject, finding, "call", remedy);
    return frees_vectors;
}
